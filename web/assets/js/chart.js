// A plot of a value over time, as SVG. Time in which nothing ran is shaded, and never bridged by the line.
import { svg } from "./dom.js";
import { DAY, moment, short } from "./format.js";

/** A stretch of time with one value. @typedef {{start: number, end: number, value: number}} Span */

const PLOT = { height: 220, left: 42, right: 10, top: 22, bottom: 24 };
const TIME_STEPS = [5, 15, 30, 60, 120, 300, 600, 1800, 3600, 7200, 21600, 43200, DAY, 2 * DAY, 7 * DAY];
const TICK_ROOM = 100;

/** Round values from 0 to at least `most`. @param {number} most @param {number} leastStep */
function valueTicks(most, leastStep) {
  const rough = Math.max(most / 4, leastStep);
  const unit = 10 ** Math.floor(Math.log10(rough));
  const step = unit * ([1, 2, 5].find((factor) => factor * unit >= rough) ?? 10);
  return Array.from({ length: Math.max(1, Math.ceil(most / step)) + 1 }, (_, index) => index * step);
}

/** Round local times. @param {number} start @param {number} end @param {number} room */
function timeTicks(start, end, room) {
  const rough = (end - start) / Math.max(1, room / TICK_ROOM);
  const step = TIME_STEPS.find((candidate) => candidate >= rough) ?? Math.ceil(rough / DAY) * DAY;
  const zone = new Date(start * 1000).getTimezoneOffset() * 60;
  const ticks = [];
  for (let when = Math.ceil((start - zone) / step) * step + zone; when <= end; when += step) {
    const date = new Date(when * 1000);
    const label =
      (when - zone) % DAY === 0
        ? date.toLocaleDateString(undefined, { month: "short", day: "numeric" })
        : date.toTimeString().slice(0, step < 60 ? 8 : 5);
    ticks.push({ when, label });
  }
  return ticks;
}

/** Parts the spans where there is a gap. @param {Span[]} spans */
function unbrokenRuns(spans) {
  /** @type {Span[][]} */
  const runs = [];
  spans.forEach((span, index) => {
    if (!index || span.start > spans[index - 1].end) runs.push([]);
    runs[runs.length - 1].push(span);
  });
  return runs;
}

/**
 * @param {Span[]} spans oldest first; at least one
 * @param {{width: number, end: number, label: string, unit: string, leastStep: number}} options
 */
export function timeChart(spans, { width, end, label, unit, leastStep }) {
  const { start } = spans[0];
  const right = width - PLOT.right;
  const floor = PLOT.height - PLOT.bottom;
  const values = valueTicks(Math.max(...spans.map((span) => span.value)), leastStep);
  const x = (/** @type {number} */ when) =>
    PLOT.left + ((right - PLOT.left) * (when - start)) / Math.max(1, end - start);
  const y = (/** @type {number} */ value) => floor - ((floor - PLOT.top) * value) / values[values.length - 1];
  const band = (/** @type {number} */ from, /** @type {number} */ to) =>
    svg("rect", { x: x(from), y: PLOT.top, width: Math.max(0, x(to) - x(from)), height: floor - PLOT.top });

  const runs = unbrokenRuns(spans);
  const lines = runs.map((run) => {
    const steps = run.map((span) => `V${y(span.value)}H${x(span.end)}`).join("");
    return [
      svg("path", { class: "area", d: `M${x(run[0].start)} ${floor}${steps}V${floor}Z` }),
      svg("path", { class: "trace", d: `M${x(run[0].start)} ${y(run[0].value)}${steps}` }),
    ];
  });
  const gaps = runs.map((run, index) => {
    const [from, to] = [run[run.length - 1].end, runs[index + 1]?.[0].start ?? end];
    const text = svg(
      "text",
      { x: (x(from) + x(to)) / 2, y: PLOT.height / 2, class: "middle" },
      "not running",
    );
    return svg("g", { class: "gap" }, band(from, to), x(to) - x(from) > TICK_ROOM && text);
  });
  const valueAxis = values.map((value) => [
    svg("path", { class: "rule", d: `M${PLOT.left} ${y(value)}H${right}` }),
    svg("text", { x: PLOT.left - 8, y: y(value) + 4, class: "end" }, short(value)),
  ]);
  const timeAxis = timeTicks(start, end, right - PLOT.left)
    .filter((tick) => x(tick.when) < width - 26)
    .map((tick) => svg("text", { x: x(tick.when), y: PLOT.height - 6, class: "middle" }, tick.label));
  const readouts = spans.map((span) =>
    svg(
      "g",
      { class: "readout" },
      band(span.start, span.end),
      svg("text", { x: right, y: 13, class: "end" }, `${short(span.value)} ${unit} · ${moment(span.end)}`),
    ),
  );
  const attributes = {
    class: "chart",
    viewBox: `0 0 ${width} ${PLOT.height}`,
    role: "img",
    "aria-label": label,
  };
  return svg("svg", attributes, valueAxis, gaps, timeAxis, lines, readouts);
}
