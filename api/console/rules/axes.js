// Round values for the axes of a chart.
import { DAY, HOUR, MINUTE, moment, SECOND } from "./format.js";

const MOST_TICKS = 5;
const STEPS = [
  ...[1, 5, 15].map((n) => n * SECOND),
  ...[1, 5, 15, 30].map((n) => n * MINUTE),
  ...[1, 3, 6, 12].map((n) => n * HOUR),
  ...[1, 2, 7, 30].map((n) => n * DAY),
];

/** A number, with a whole half, that is at least every value. @param {number[]} values */
export function axisTop(values) {
  const most = Math.max(2, ...values);
  const power = 10 ** Math.floor(Math.log10(most));
  const steps = power === 1 ? [2, 4, 6, 8] : [1, 1.2, 1.6, 2, 3, 4, 6, 8];
  return Math.round(power * (steps.find((step) => step * power >= most) ?? 10));
}

/** Round local times, each with its place from 0 to 1. @param {number} start @param {number} length */
export function timeTicks(start, length) {
  const step = STEPS.find((each) => length / each <= MOST_TICKS) ?? length / MOST_TICKS;
  const zone = new Date(start).getTimezoneOffset() * MINUTE;
  const ticks = [];
  for (
    let time = Math.ceil((start - zone) / step) * step + zone;
    time < start + length;
    time += step
  ) {
    const isDay = step >= DAY || (time - zone) % DAY === 0;
    // A day is named by its noon, which a change of the clocks cannot move to another day.
    const label = isDay
      ? moment(time + DAY / 2, "day")
      : moment(time, step < MINUTE ? "tick" : "clock");
    ticks.push({ place: (time - start) / length, label });
  }
  return ticks;
}
