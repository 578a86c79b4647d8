// From the data's units to pixels, and the axes that say so.

import { shape } from "./dom.js";

const PADDING = 0.09;
const MS_PER_UNIT = { date: 864e5, datetime: 1e3 };
const CLOCK_STEPS = [1, 5, 15, 60, 300, 900, 3600, 10800, 21600, 43200].map((s) => s * 1e3);
const DAY_STEPS = [1, 2, 7, 14].map((days) => days * 864e5);
const MONTH_MS = 30.44 * 864e5;
const ZERO_ROOM = 0.12; // on a log axis, for the place of 0

/** To and from the values that are evenly spaced along an axis. */
const spacingOf = (isLog) => (isLog ? [Math.log10, (value) => 10 ** value] : [Number, Number]);
const placed = (values, isLog) => (isLog ? values.filter(Boolean).map(Math.log10) : values);

/** The range that shows `values` with some room around them. */
export function rangeOf(values, isLog) {
  if (!values.length) return [0, 10];
  const low = Math.min(...placed(values, isLog));
  const high = Math.max(...placed(values, isLog));
  const room = (high - low) * PADDING || (!isLog && Math.abs(high) / 2) || 1;
  const forZero = isLog && values.includes(0) ? (high - low) * ZERO_ROOM : 0;
  return [low - room - forZero, high + room].map(spacingOf(isLog)[1]);
}

/** `range`, grown if a value has come to its edge. */
export function grown(range, values, isLog) {
  const [[low, high], all] = [range, values].map((each) => placed(each, isLog));
  const margin = (high - low) * 0.02;
  const room = (high - low) * PADDING;
  const [least, most] = [Math.min(...all), Math.max(...all)];
  const [, back] = spacingOf(isLog);
  return [
    least < low + margin ? back(least - room) : range[0],
    most > high - margin ? back(most + room) : range[1],
  ];
}

/** On a log axis, 0 has a place at the start, and what is below it lies far off. */
class Scale {
  constructor([low, high], [start, end], isLog = false) {
    Object.assign(this, { low, high, start, end, isLog });
    [this.forth, this.back] = spacingOf(isLog);
    this.perPixel = (this.forth(high) - this.forth(low)) / (end - start);
  }

  /** Far-off values are brought near enough for the browser to draw towards them. */
  pixel(value) {
    if (this.isLog && value === 0) return this.start;
    const along = this.isLog && value < 0 ? -Infinity : this.forth(value) - this.forth(this.low);
    return Math.max(-1e5, Math.min(1e5, this.start + along / this.perPixel));
  }

  /** The value at a pixel, kept in view. */
  value(pixel) {
    return this.inView(this.back(this.forth(this.low) + (pixel - this.start) * this.perPixel));
  }

  inView(value) {
    return Math.max(this.low, Math.min(this.high, value));
  }

  /** The size of a pixel in the data's units, near `value`. */
  unit(value) {
    return Math.abs(this.perPixel) * (this.isLog ? Math.LN10 * (value || this.low) : 1);
  }

  /** `value` with no more digits than a pixel can tell apart. */
  text(value) {
    return rounded(value, 10 ** Math.floor(Math.log10(this.unit(value) * 2)));
  }

  /** `value`, moved by about this many pixels towards the high end; in round steps if it can be. */
  stepped(value, pixels) {
    if (!pixels) return value;
    if (this.isLog) return (value || this.low) * 10 ** (Math.abs(this.perPixel) * pixels);
    return value + Math.sign(pixels) * roundStep(Math.abs(this.perPixel * pixels));
  }
}

function roundStep(rough) {
  const power = 10 ** Math.floor(Math.log10(rough));
  return power * ([1, 2, 5].find((factor) => factor * power * 1.25 >= rough) ?? 10);
}

function rounded(value, step) {
  return String(Number((Math.round(value / step) * step).toPrecision(15)));
}

function multiples(step, low, high) {
  const first = Math.ceil(low / step);
  const count = Math.min(Math.floor(high / step) - first + 1, 50) || 0;
  return Array.from({ length: Math.max(count, 0) }, (_, at) => (first + at) * step);
}

function numberTicks(scale, pixels) {
  const step = roundStep(scale.unit(scale.high) * pixels);
  const size = Math.max(Math.abs(scale.low), Math.abs(scale.high));
  const places = Math.min(Math.max(0, -Math.floor(Math.log10(step) + 1e-9)), 20);
  return multiples(step, scale.low, scale.high).map((value) => {
    const isExtreme = value !== 0 && (size < 1e-4 || (size >= 1e8 && step >= 1e5));
    const text = isExtreme
      ? Number(rounded(value, step)).toExponential().replace("+", "")
      : (value + 0).toLocaleString("en", {
          minimumFractionDigits: places,
          useGrouping: size >= 1e4,
        });
    return [value, text.replaceAll("-", "−")];
  });
}

/** Powers of ten, with 2 and 5 where there is room. Within one decade, plain ticks do better. */
function logTicks(scale, pixels) {
  const [low, high] = [scale.low, scale.high].map(Math.log10);
  if (high - low < 1) return numberTicks(scale, pixels);
  const decades = Math.abs(scale.perPixel) * pixels;
  const leads = decades < 0.5 ? [1, 2, 5] : [1];
  const isPlain = low > -5 && high < 7;
  return multiples(Math.ceil(decades * 0.8), low - 1, high)
    .flatMap((power) => leads.map((lead) => `${lead}e${power}`))
    .filter((text) => scale.inView(Number(text)) === Number(text))
    .map((text) => [Number(text), isPlain ? String(Number(text)) : text.replace("-", "−")]);
}

function timeTicks(scale, pixels, unit) {
  const [low, high, rough] = [scale.low, scale.high, Math.abs(scale.perPixel) * pixels].map(
    (value) => value * unit,
  );
  const step = [...(unit < 864e5 ? CLOCK_STEPS : []), ...DAY_STEPS].find((each) => each >= rough);
  const months =
    [1, 2, 3, 6].find((n) => n * MONTH_MS >= rough) ?? 12 * roundStep(rough / MONTH_MS / 12);
  const times = step
    ? multiples(step, low, high)
    : multiples(months, low / MONTH_MS - 1, high / MONTH_MS + 1).map((n) => Date.UTC(1970, n));
  const shown = step < 864e5 ? [11, step < 6e4 ? 19 : 16] : [0, step ? 10 : months < 12 ? 7 : 4];
  return times
    .filter((time) => time >= low && time <= high)
    .map((time) => {
      const text = new Date(time).toISOString();
      return [time / unit, text.slice(...(step < 864e5 && time % 864e5 === 0 ? [0, 10] : shown))];
    });
}

function ticks(scale, { kind, hasZero }, pixels) {
  if (kind in MS_PER_UNIT) return timeTicks(scale, pixels, MS_PER_UNIT[kind]);
  if (!scale.isLog) return numberTicks(scale, pixels);
  const isClear = ([value]) => Math.abs(scale.pixel(value) - scale.start) > pixels / 2;
  const marks = logTicks(scale, pixels);
  return hasZero ? [[0, "0"], ...marks.filter(isClear)] : marks;
}

function shortened(label, pixels, em) {
  const most = Math.floor(pixels / (0.58 * em));
  return label.length > most ? `${label.slice(0, most - 1)}…` : label;
}

/** Draws the grid and labels into `group`, and returns the two scales. `em` is the text's size. */
export function drawAxes(group, x_axis, y_axis, view, { width, height, em }) {
  const y = new Scale(view.y, [height - 3.1 * em, 0.5 * em], y_axis.is_log);
  const yTicks = ticks(y, y_axis, 3.6 * em);
  const longest = (marks) => Math.max(2, ...marks.map(([, text]) => text.length)) * 0.52 * em;
  const x = new Scale(view.x, [longest(yTicks) + 2.2 * em, width - 0.6 * em], x_axis.is_log);
  const spacing = Math.max(
    Math.min(4.5 * em, width / 7),
    1.6 * longest(ticks(x, x_axis, 4.5 * em)),
  );

  const line = (value, d) => shape("path", { d, class: value === 0 ? "zero" : "grid" });
  const text = (content, attributes) => shape("text", attributes, content);
  const parts = [];
  for (const [value, label] of yTicks) {
    const at = Math.round(y.pixel(value)) + 0.5;
    parts.push(line(value, `M${x.start} ${at}H${x.end}`));
    parts.push(text(label, { x: x.start - 0.45 * em, y: at + 0.3 * em, class: "tick beside" }));
  }
  for (const [value, label] of ticks(x, x_axis, spacing)) {
    const at = Math.round(x.pixel(value)) + 0.5;
    parts.push(line(value, `M${at} ${y.start}V${y.end}`));
    const fits = at + label.length * 0.26 * em < width;
    if (fits) parts.push(text(label, { x: at, y: y.start + 1.25 * em, class: "tick" }));
  }
  const across = { x: (x.start + x.end) / 2, y: height - 0.4 * em, class: "title" };
  const up = { transform: `translate(${em} ${(y.start + y.end) / 2}) rotate(-90)`, class: "title" };
  parts.push(text(shortened(x_axis.label, x.end - x.start, em), across));
  parts.push(text(shortened(y_axis.label, y.start - y.end, em), up));
  group.replaceChildren(...parts);
  return { x, y };
}
