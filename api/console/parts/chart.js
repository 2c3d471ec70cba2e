// Outcomes and latency over time. Pointing at a bar, or reaching it with the arrow keys, shows its
// figures in the legends; choosing it narrows the period to that bar.
import { h } from "../core/dom.js";
import { keep, redraw } from "../core/frame.js";
import { go, hrefWith, route } from "../core/router.js";
import { axisTop, timeTicks } from "../rules/axes.js";
import { compact, duration, moment, number, percent } from "../rules/format.js";
import { OUTCOMES } from "./badges.js";

/** @import { Child } from "../core/dom.js" */
/** @import { Bucket, Counts, Outcome, Stats } from "../core/types.js" */
/** @typedef {{ start: string | null }} Cursor the bar that is pointed at */

const PERCENTILES = /** @type {const} */ ([
  ["p50", "median"],
  ["p95", "95th percentile"],
]);

/** @param {Counts} counts */
const total = (counts) => OUTCOMES.reduce((sum, outcome) => sum + counts[outcome], 0);

/** @param {Stats} stats @param {string} start */
function zoom({ bucketSeconds, since, until }, start) {
  const end = new Date(Date.parse(start) + 1000 * bucketSeconds).toISOString();
  const bounds = { since: start > since ? start : since, until: end < until ? end : until };
  go(hrefWith({ range: null, ...bounds }));
}

/** @param {Stats} stats @param {Cursor} cursor */
function steering(stats, cursor) {
  const starts = stats.buckets.map(({ start }) => start);
  /** @param {string | undefined} start */
  const point = (start) => {
    cursor.start = start ?? null;
    redraw();
  };
  /** @param {Event} event */
  const onkeydown = (event) => {
    const { key } = /** @type {KeyboardEvent} */ (event);
    const last = starts.length - 1;
    const at = cursor.start ? starts.indexOf(cursor.start) : last + 1;
    const to = { ArrowLeft: at - 1, ArrowRight: at + 1, Home: 0, End: last }[key];
    if (key === "Enter" && cursor.start) zoom(stats, cursor.start);
    if (to === undefined) return;
    event.preventDefault();
    point(starts[Math.min(Math.max(to, 0), last)]);
  };
  return {
    point,
    keys: { onkeydown, onblur: () => point(undefined), onpointerleave: () => point(undefined) },
  };
}

/** @param {Stats} stats */
function timeAxis({ buckets, bucketSeconds }) {
  const start = Date.parse(buckets[0]?.start ?? "");
  const ticks = timeTicks(start, 1000 * bucketSeconds * buckets.length);
  return h(
    "div.x-axis",
    ticks.map(({ place, label }) => h("span", { vars: { place } }, label)),
  );
}

/**
 * @param {Stats} stats @param {Cursor} cursor
 * @param {{ label: string, ticks: string[], column?: (bucket: Bucket) => Child, overlay?: Child }} content
 */
function plot(stats, cursor, { label, ticks, column, overlay }) {
  const { point, keys } = steering(stats, cursor);
  /** @param {Bucket} bucket */
  const bar = (bucket) =>
    h(
      bucket.start === cursor.start ? "div.column.pointed" : "div.column",
      { onpointerenter: () => point(bucket.start), onclick: () => zoom(stats, bucket.start) },
      column?.(bucket),
    );
  const help = `${label} over time. Arrow keys move through it; Enter narrows the period.`;
  return h(
    "div.plot",
    h(
      "div.y-axis",
      ticks.map((tick) => h("span", tick)),
    ),
    h(
      "div.columns",
      { tabindex: 0, role: "group", "aria-label": help, ...keys },
      stats.buckets.map(bar),
      overlay,
    ),
    timeAxis(stats),
  );
}

/** @param {string} name @param {string} label @param {string} value */
const figure = (name, label, value) => [h("b", value), h("span", h(`i.swatch.${name}`), label)];

/** How many of an outcome have had their event arrive by another delivery. @param {Counts} counts @param {Outcome} name */
function recoveredOf({ recovered }, name) {
  return name === "failed" || name === "skipped" ? (recovered?.[name] ?? 0) : 0;
}

/** A share of deliveries would count a recovered event twice, once as a failure. @param {Stats} stats */
function summaryOf({ totals, truncated, recoveredTruncated }) {
  if (truncated) return "Only the newest are counted";
  const missed = totals.failed + totals.skipped;
  const recovered = recoveredOf(totals, "failed") + recoveredOf(totals, "skipped");
  if (recovered === 0)
    return !route.query.status && `${percent(totals.delivered, total(totals))} delivered`;
  if (recovered === missed) return "Every missed event has arrived";
  return `${recoveredTruncated ? "At least " : ""}${number(recovered)} of ${number(missed)} missed have arrived`;
}

/** @param {Counts} counts @param {Outcome} name */
function outcomeFigure(counts, name) {
  const recovered = recoveredOf(counts, name);
  const isAll = recovered > 0 && recovered === counts[name];
  const label = recovered ? `${name}, ${isAll ? "all" : number(recovered)} recovered` : name;
  return h(
    "a",
    { href: hrefWith({ status: name.toUpperCase() }) },
    figure(isAll ? "recovered" : name, label, number(counts[name])),
  );
}

/** @param {Stats} stats @param {Cursor} cursor @param {Bucket | undefined} pointed */
function outcomesPanel(stats, cursor, pointed) {
  const top = axisTop(stats.buckets.map(total));
  const counts = pointed ?? stats.totals;
  const summary = summaryOf(stats);
  /** @param {string} name @param {number} many */
  const mark = (name, many) => many > 0 && h(`i.${name}`, { vars: { share: many / top } });
  /** @param {Bucket} bucket */
  const column = (bucket) =>
    OUTCOMES.map((name) => [
      mark("recovered", recoveredOf(bucket, name)),
      mark(name, bucket[name] - recoveredOf(bucket, name)),
    ]);
  return h(
    "section.card.chart",
    { "aria-label": "Outcomes" },
    h(
      "header",
      h("h2", "Outcomes"),
      h(
        "span.muted.small",
        pointed ? moment(pointed.start, stats.bucketSeconds < 60 ? "second" : "minute") : summary,
      ),
    ),
    h(
      "div.legend",
      { "aria-live": pointed ? "polite" : "off" },
      OUTCOMES.map((name) => outcomeFigure(counts, name)),
    ),
    plot(stats, cursor, { label: "Outcomes", ticks: [top, top / 2, 0].map(compact), column }),
  );
}

/** Broken where a bucket had no attempt, and a dash for one that stands alone. @param {(number | undefined)[]} values @param {number} top */
function line(values, top) {
  return values
    .map((value, i) => {
      if (value === undefined) return "";
      const [before, after, y] = [values[i - 1], values[i + 1], 100 - (100 * value) / top];
      if (before === undefined && after === undefined) return `M${i + 0.1} ${y}h0.8`;
      return `${before === undefined ? "M" : "L"}${i + 0.5} ${y}`;
    })
    .join("");
}

/** @param {Stats} stats @param {Cursor} cursor @param {Bucket | undefined} pointed */
function latencyPanel(stats, cursor, pointed) {
  const { buckets } = stats;
  const top = axisTop(buckets.map(({ latencyMs }) => latencyMs?.p95 ?? 0));
  const shown = pointed ?? buckets.findLast(({ latencyMs }) => latencyMs);
  const delay = shown?.firstAttemptDelayMs;
  const overlay = h(
    "svg",
    { viewBox: `0 0 ${buckets.length} 100`, preserveAspectRatio: "none", "aria-hidden": true },
    PERCENTILES.toReversed().map(([name]) =>
      h(`path.${name}`, {
        d: line(
          buckets.map(({ latencyMs }) => latencyMs?.[name]),
          top,
        ),
      }),
    ),
  );
  return h(
    "section.card.chart",
    { "aria-label": "Latency" },
    h(
      "header",
      h("h2", "Latency"),
      h(
        "span.muted.small",
        shown
          ? `${pointed ? "" : "Latest, from "}${moment(shown.start, "minute")}`
          : "No attempt has ended",
      ),
    ),
    h(
      "div.legend",
      PERCENTILES.map(([name, label]) =>
        h("div", figure(name, label, shown?.latencyMs ? duration(shown.latencyMs[name]) : "–")),
      ),
      h(
        "div",
        { title: "The median time from an event to its first attempt" },
        h("b", delay ? duration(delay.p50) : "–"),
        h("span", "wait before sending"),
      ),
    ),
    plot(stats, cursor, {
      label: "Latency",
      ticks: [duration(top), duration(top / 2), "0"],
      overlay,
    }),
  );
}

/** @param {Stats} stats */
export function charts(stats) {
  if (total(stats.totals) === 0) return null;
  const cursor = keep("chart cursor", () => /** @type {Cursor} */ ({ start: null }));
  const pointed = stats.buckets.find(({ start }) => start === cursor.start);
  return h(
    "div.charts",
    outcomesPanel(stats, cursor, pointed),
    latencyPanel(stats, cursor, pointed),
  );
}
