// Draws the picture that the server sent: points, curves, and each miss as a true square.

import { drawAxes, grown, rangeOf } from "./axes.js";
import { $, assign, keep, shape, whenChanged } from "./dom.js";
import { state } from "./state.js";

const MOST_MOVABLE = 500; // with more, the points are a cloud
const MOST_SQUARES = 150;
const LINE_STEPS = 100; // a straight line bends on a log axis
const canvas = $("#canvas");

export const plot = {
  scene: null,
  view: null, // the range of each axis
  scales: null,
  removals: 0, // how many points have been taken out of a scene without waiting for the next
  isDragging: false,
  held: null, // the row and place of a point that the server has not yet caught up with
  selected: null, // a row
};
let frame = null;
let size = measured();

function measured() {
  const em = parseFloat(getComputedStyle(canvas).fontSize);
  return { width: canvas.clientWidth, height: canvas.clientHeight, em };
}

const hasColumnAlong = () => plot.scene?.picture.x_axis.column !== null;
export const hasOwnLine = () =>
  Boolean(plot.scene?.result) && hasColumnAlong() && plot.scene.picture.x_axis.kind === "number";
export const measure = () => (state.measure === "own" && !hasOwnLine() ? "curve" : state.measure);
export const isCloud = () => plot.scene.picture.rows.length > MOST_MOVABLE;
// On a log axis a square's area would not be its miss squared.
export const hasSquares = () => !isCloud() && !plot.scene.picture.y_axis.is_log;

/** Until the user chooses: many squares would hide the points, as would those of yes and no. */
export function wantsSquares() {
  const { rows, y_axis } = plot.scene.picture;
  return state.squares ?? (rows.length <= MOST_SQUARES && y_axis.kind !== "boolean");
}

export function isMovable() {
  const { x_axis, y_axis } = plot.scene.picture;
  return !isCloud() && [x_axis, y_axis].every((axis) => axis.decimal);
}

function errorBars() {
  const { x, y, sigma } = plot.scene.picture;
  const bar = (size, at) => (size ? { x: x[at], low: y[at] - size, high: y[at] + size } : []);
  return (sigma ?? []).flatMap(bar);
}

/** The view holds still under the user's hand, and afterwards only grows. */
function reframe() {
  const { picture, framing } = plot.scene;
  const { x_axis, y_axis, x } = picture;
  const axes = [x_axis, y_axis].map(({ label, column, is_log }) => [label, column, is_log]);
  const key = JSON.stringify([axes, framing, Boolean(picture.sigma)]);
  const ends = errorBars().flatMap(({ low, high }) => [low, high]);
  const y = [...picture.y, ...ends.filter((end) => !y_axis.is_log || end > 0)];
  if (!hasColumnAlong()) {
    const both = rangeOf([...x, ...y]);
    plot.view = { x: both, y: both };
  } else if (key !== frame) {
    plot.view = { x: rangeOf(x, x_axis.is_log), y: rangeOf(y, y_axis.is_log) };
  } else if (!plot.isDragging) {
    plot.view = { x: grown(plot.view.x, x, x_axis.is_log), y: grown(plot.view.y, y, y_axis.is_log) };
  }
  frame = key;
}

function pathThrough(xs, ys) {
  const { x, y } = plot.scales;
  const steps = xs.map((value, at) => {
    if (ys[at] === null) return "";
    const pen = at === 0 || ys[at - 1] === null ? "M" : "L";
    return `${pen}${x.pixel(value).toFixed(1)} ${y.pixel(ys[at]).toFixed(1)}`;
  });
  return steps.join("");
}

function ownLineAt(value) {
  const [x1, y1, x2, y2] = state.ownLine;
  return y1 + ((y2 - y1) * (value - x1)) / (x2 - x1);
}

const groupClass = (group) => (Number.isInteger(group) ? `group-${group}` : "");

/** Whether the curve falls at a point, so that its square can lie on the side away from it. */
function fallsAt(at) {
  const { curves, x, group } = plot.scene.picture;
  if (measure() !== "curve") return measure() === "own" && ownLineAt(1) < ownLineAt(0);
  const [xs, ys] = curves[group?.[at]] ?? curves[0];
  const next = Math.max(
    1,
    xs.findIndex((value) => value >= x[at]),
  );
  return ys[next] < ys[next - 1];
}

function drawMisses() {
  const { picture, result } = plot.scene;
  const { x, y } = plot.scales;
  const from = {
    curve: (at) => picture.fitted[at],
    mean: () => result.mean,
    own: (at) => ownLineAt(picture.x[at]),
  }[measure()];
  const isShown = result && !isCloud() && (measure() !== "own" || state.ownLine);
  const used = isShown ? [...picture.x.keys()].filter((at) => picture.fitted[at] !== null) : [];
  const misses = used.map((at) => {
    const [across, point, line] = [x.pixel(picture.x[at]), y.pixel(picture.y[at]), y.pixel(from(at))];
    const side = Math.abs(point - line);
    const fits = { left: across - side >= x.start, right: across + side <= x.end };
    const goesLeft = fits.left === fits.right ? point < line !== fallsAt(at) : fits.left;
    return { across, left: goesLeft ? across - side : across, top: Math.min(point, line), side };
  });
  const stems = misses.map(({ across, top, side }) => `M${across} ${top}v${side}`);
  assign($("#stems"), { d: stems.join("") });
  // One path for each colour, so that where squares overlap they do not add up to a blot.
  const squares = (wantsSquares() && hasSquares() ? misses : []).map(
    ({ left, top, side }) => `M${left} ${top}h${side}v${side}h${-side}z`,
  );
  const groups = measure() === "curve" ? used.map((at) => picture.group?.[at]) : null;
  drawByGroup($("#squares"), squares, groups);
  $("#plot").style.setProperty("--strength", Math.min(1, (20 / (misses.length || 1)) ** 0.4));
}

/** Joins `pieces` of a path into one path for each group. */
function drawByGroup(layer, pieces, groups) {
  const paths = new Map();
  pieces.forEach((piece, at) => paths.set(groups?.[at], (paths.get(groups?.[at]) ?? "") + piece));
  const nodes = keep(layer, paths.size, () => shape("path"));
  [...paths].forEach(([group, d], at) => assign(nodes[at], { d, class: groupClass(group) }));
}

function drawLines() {
  const { picture, result } = plot.scene;
  keep($("#fitted"), picture.curves.length, () => shape("path")).forEach((path, at) => {
    const group = picture.curves.length > 1 ? at : undefined;
    assign(path, { d: pathThrough(...picture.curves[at]), class: groupClass(group) });
  });
  const { x, y } = plot.scales;
  const count = x.isLog || y.isLog ? LINE_STEPS : 1;
  const xs = Array.from({ length: count + 1 }, (_, at) =>
    x.value(x.start + ((x.end - x.start) * at) / count),
  );
  const across = (heightAt) => pathThrough(xs, xs.map(heightAt));
  assign($("#mean-line"), { d: result && measure() === "mean" ? across(() => result.mean) : "" });

  const hasLine = measure() === "own" && state.ownLine !== null;
  for (const id of ["#own-line", "#own-grip"])
    assign($(id), { d: hasLine ? across(ownLineAt) : "" });
  const handle = (end) =>
    grip({
      "data-end": end,
      tabindex: 0,
      "aria-label": `${end ? "Right" : "Left"} end of my line`,
    });
  keep($("#handles"), hasLine ? 2 : 0, handle).forEach((node, end) =>
    place(node, ...state.ownLine.slice(2 * end)),
  );
}

/** A dot, inside a larger target for the finger. */
function grip(attributes) {
  const halo = shape("circle", { class: "halo", r: 16 });
  const dot = shape("circle", { class: "dot", r: 6 });
  return shape("g", { role: "button", ...attributes }, halo, dot);
}

function place(node, x, y) {
  const centre = { cx: plot.scales.x.pixel(x), cy: plot.scales.y.pixel(y) };
  for (const circle of node.children) assign(circle, centre);
}

function drawPoints() {
  const { rows, x, y, group } = plot.scene.picture;
  const leftOut = new Set(state.exclude);
  const stop = Math.max(0, rows.indexOf(plot.selected));
  keep($("#points"), isCloud() ? 0 : rows.length, () => grip({})).forEach((node, at) => {
    const isHeld = rows[at] === plot.held?.row;
    place(node, isHeld ? plot.held.x : x[at], isHeld ? plot.held.y : y[at]);
    assign(node, {
      "data-row": rows[at],
      "aria-label": `Row ${rows[at] + 1}: ${x[at]}, ${y[at]}`,
      "aria-pressed": leftOut.has(rows[at]),
      class: `${groupClass(group?.[at])} ${rows[at] === plot.selected ? "selected" : ""}`,
      tabindex: at === stop ? 0 : -1,
    });
  });
  $("#points").style.setProperty("--size", rows.length > 150 ? 0.62 : rows.length > 40 ? 0.8 : 1);

  const { x: across, y: up } = plot.scales;
  const to = (at) => `M${across.pixel(x[at]).toFixed(1)} ${up.pixel(y[at]).toFixed(1)}`;
  const dot = (row, at) => (leftOut.has(row) ? "" : `${to(at)}h0`);
  drawByGroup($("#cloud"), isCloud() ? rows.map(dot) : [], group);
  const cross = (row, at) => (leftOut.has(row) ? `${to(at)}m-5 -5l10 10m0 -10l-10 10` : "");
  assign($("#crosses"), { d: rows.map(cross).join("") });
  const bar = ({ x, low, high }) =>
    `M${across.pixel(x) - 4} ${up.pixel(low)}h8m-4 0V${up.pixel(high)}m-4 0h8`;
  assign($("#bars"), { d: errorBars().map(bar).join("") });
}

/** The selected point's values, beside it. */
function drawReadout() {
  const { em } = size;
  const { rows, x, y, x_axis, y_axis } = plot.scene.picture;
  const at = isCloud() ? -1 : rows.indexOf(plot.selected);
  const cells = state.rows[plot.selected];
  $("#readout").textContent = "";
  if (at < 0 || !cells) return;
  const isPlain = x_axis.column !== null && y_axis.column !== null;
  const text = isPlain
    ? `(${cells[x_axis.column]}, ${cells[y_axis.column]})`
    : `row ${rows[at] + 1}`;
  const point = plot.held ?? { x: x[at], y: y[at] };
  const reach = text.length * 0.28 * em;
  const { start, end } = plot.scales.x;
  const height = plot.scales.y.pixel(point.y);
  $("#readout").textContent = text;
  assign($("#readout"), {
    x: Math.max(start + reach, Math.min(end - reach, plot.scales.x.pixel(point.x))),
    y: height + (height < 3 * em ? 2 : -1.3) * em,
  });
}

const drawFrame = whenChanged((...given) => drawAxes($("#axes"), ...given));

export function drawPlot() {
  if (!plot.scene || size.width < 10 * size.em) return;
  reframe();
  const { picture } = plot.scene;
  const axis = (name) => ({ ...picture[`${name}_axis`], hasZero: picture[name].includes(0) });
  const { x, y } = (plot.scales = drawFrame(axis("x"), axis("y"), plot.view, size));
  const inside = { x: x.start, y: y.end, width: x.end - x.start, height: y.start - y.end };
  assign($("#inside rect"), inside);
  assign($("#plot"), { class: `from-${measure()} ${isMovable() ? "movable" : ""}` });
  drawMisses();
  drawLines();
  drawPoints();
  drawReadout();
}

/** The held point follows the pointer without waiting for the server. */
export function drawHeld(node) {
  place(node, plot.held.x, plot.held.y);
  drawReadout();
}

/** So that the keys and the pointer find each other point under its new row at once. */
export function dropPoint(row) {
  const { picture } = plot.scene;
  const at = picture.rows.indexOf(row);
  for (const name of ["rows", "x", "y", "fitted", "group", "sigma"]) picture[name]?.splice(at, 1);
  picture.rows = picture.rows.map((each) => each - (each > row));
  plot.held = null;
  plot.removals++;
  drawPlot();
}

/** Without a picture the axes are drawn empty, and points can be added if the table is empty. */
export function showPicture(scene) {
  const axis = (at) => ({
    label: state.names[at],
    kind: "number",
    column: at,
    decimal: state.rows.length ? null : state.options.decimal || ".",
    unit: "",
  });
  const none = { rows: [], x: [], y: [], curves: [], levels: [], count: 0 };
  const blank = { ...none, x_axis: axis(state.predictors[0]), y_axis: axis(state.response) };
  plot.scene = { ...scene, picture: scene.picture ?? blank };
  drawPlot();
}

new ResizeObserver(() => {
  size = measured();
  drawPlot();
}).observe(canvas);
