// Outcomes and latency over time. Pointing at a bar, or reaching it with the arrow keys, shows its
// figures in the legends; choosing it narrows the period to that bar.
import { h } from "../core/dom.js";
import { keep, redraw } from "../core/frame.js";
import { go, hrefWith } from "../core/router.js";
import { axisTop, timeTicks } from "../rules/axes.js";
import { compact, duration, moment, number, percent } from "../rules/format.js";
import { OUTCOMES } from "./badges.js";

/** @import { Child } from "../core/dom.js" */
/** @import { Bucket, Counts, Stats } from "../core/types.js" */
/** @typedef {{ start: string | null }} Cursor the bar that is pointed at */

const PERCENTILES = /** @type {const} */ ([
  ["p50", "median"],
  ["p95", "95th percentile"],
]);

/** @param {Counts} counts */
const total = (counts) => OUTCOMES.reduce((sum, outcome) => sum + counts[outcome], 0);

/** @param {Stats} stats @param {string} start */
function zoom({ bucketSeconds }, start) {
  const until = new Date(Date.parse(start) + 1000 * bucketSeconds).toISOString();
  go(hrefWith({ range: null, since: start, until }));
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

/** @param {Stats} stats @param {Cursor} cursor @param {Bucket | undefined} pointed */
function outcomesPanel(stats, cursor, pointed) {
  const top = axisTop(stats.buckets.map(total));
  const counts = pointed ?? stats.totals;
  const ended = stats.totals.delivered + stats.totals.failed;
  const summary = stats.truncated
    ? "Only the newest are counted"
    : ended > 0 && `${percent(stats.totals.delivered, ended)} succeeded`;
  /** @param {Bucket} bucket */
  const column = (bucket) =>
    OUTCOMES.map(
      (name) => bucket[name] > 0 && h(`i.${name}`, { vars: { share: bucket[name] / top } }),
    );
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
      OUTCOMES.map((name) =>
        h(
          "a",
          { href: hrefWith({ status: name.toUpperCase() }) },
          figure(name, name, number(counts[name])),
        ),
      ),
    ),
    plot(stats, cursor, { label: "Outcomes", ticks: [top, top / 2, 0].map(compact), column }),
  );
}

/** Broken where a bucket had no attempt. @param {(number | undefined)[]} values @param {number} top */
function line(values, top) {
  return values
    .map((value, i) =>
      value === undefined
        ? ""
        : `${values[i - 1] === undefined ? "M" : "L"}${i + 0.5} ${100 - (100 * value) / top}h0`,
    )
    .join("");
}

/** @param {Stats} stats @param {Cursor} cursor @param {Bucket | undefined} pointed */
function latencyPanel(stats, cursor, pointed) {
  const { buckets } = stats;
  const top = axisTop(buckets.map(({ latencyMs }) => latencyMs?.p95 ?? 0));
  const shown = pointed ?? buckets.findLast(({ latencyMs }) => latencyMs);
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
        shown && `${pointed ? "" : "Latest, from "}${moment(shown.start, "minute")}`,
      ),
    ),
    h(
      "div.legend",
      PERCENTILES.map(([name, label]) =>
        h("div", figure(name, label, shown?.latencyMs ? duration(shown.latencyMs[name]) : "–")),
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
