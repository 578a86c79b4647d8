// Moving, adding and removing points, and moving one's own line: by pointer or by keyboard.

import { $ } from "./dom.js";
import { drawHeld, drawPlot, dropPoint, isMovable, plot } from "./plot.js";
import { change, edit, state, toggleRow, watch, withCells, withConventions, withRows } from "./state.js";
import { markRow } from "./table.js";

const SLOP_PIXELS = 4; // a press that moves less is a click
const KEY_PIXELS = 4;
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const svg = $("#plot");
let press = null;
let added = { row: null, time: 0 };

// After an edit in the table, the points on show may belong to other rows.
const canEdit = () => plot.scene?.framing === state.framing && isMovable();
const rowOf = (node) => (node?.dataset.row ? Number(node.dataset.row) : null);
const gripOf = (event) => event.target.closest("[data-row], [data-end], #own-grip");

function pixelOf(event) {
  const box = svg.getBoundingClientRect();
  return { x: event.clientX - box.left, y: event.clientY - box.top };
}

function labelToggle() {
  $("#leave-out").textContent = state.exclude.includes(plot.selected) ? "Put back" : "Leave out";
}

export function select(row) {
  plot.selected = row;
  markRow(row);
  $("#remove-point").hidden = row === null || !canEdit();
  $("#leave-out").hidden = row === null;
  labelToggle();
  drawPlot();
}

/**
 * `to` has the new x, the new y, or both, and the row's other cells are those in `cells`.
 * A value is written as its column is read, and that reading then holds: 1.125 is never 1125.
 */
function setPoint(row, to, gesture, cells = []) {
  const marks = {};
  const moved = Object.entries(to).map(([name, value]) => {
    const { column, decimal, unit, is_whole } = plot.scene.picture[`${name}_axis`];
    const text = is_whole ? String(Math.round(value)) : plot.scales[name].text(value);
    if (text.includes(".")) marks[column] = { decimal };
    return [row, column, text.replace(".", decimal) + unit];
  });
  const rows = withCells([...cells.map((text, column) => [row, column, text]), ...moved]);
  edit({ rows, reading: withConventions((held, at) => ({ ...held, ...marks[at] })) }, gesture);
}

function pointAt(row) {
  const { rows, x, y } = plot.scene.picture;
  return { x: x[rows.indexOf(row)], y: y[rows.indexOf(row)] };
}

/** A new point takes its group, its weight and any other cell that the model needs from the nearest. */
function addPoint(to) {
  const { rows, x, y, levels } = plot.scene.picture;
  const row = state.rows.length;
  let cells = [];
  if (rows.length && (levels.length || state.weights !== "" || state.sigma !== "")) {
    const { x: across, y: up } = plot.scales;
    const gaps = x.map((_, at) =>
      Math.hypot(across.pixel(x[at]) - across.pixel(to.x), up.pixel(y[at]) - up.pixel(to.y)),
    );
    cells = state.rows[rows[gaps.indexOf(Math.min(...gaps))]];
  }
  setPoint(row, to, null, cells);
  added = { row, time: performance.now() };
  select(row);
}

/** The next point takes the focus, or else the last. */
function removePoint(row) {
  const at = canEdit() ? plot.scene.picture.rows.indexOf(row) : -1;
  if (at < 0) return;
  dropPoint(row);
  edit(withRows(state.rows.toSpliced(row, 1)));
  const next = $("#points").children[at] ?? $("#points").lastChild;
  (next ?? svg).focus();
  select(rowOf(next));
}

/** The ends may not meet or cross, where the line would stand upright. */
function moveEnd(end, to, gesture) {
  const line = [...state.ownLine];
  const [x, y] = ["x", "y"].map((name) => plot.scales[name].inView(to[name]));
  const nearest = plot.scales.x.stepped(line[end ? 0 : 2], end ? 20 : -20);
  line[2 * end] = end ? Math.max(x, nearest) : Math.min(x, nearest);
  line[2 * end + 1] = y;
  edit({ ownLine: line }, gesture);
}

const endAt = (end) => ({ x: state.ownLine[2 * end], y: state.ownLine[2 * end + 1] });

function onPress(event) {
  if (event.button !== 0 || !plot.scene) return;
  const grip = gripOf(event);
  const row = rowOf(grip);
  const at = pixelOf(event);
  const under = () => ({ x: plot.scales.x.value(at.x), y: plot.scales.y.value(at.y) });
  const onLine = () => (grip.id === "own-grip" ? under() : endAt(Number(grip.dataset.end)));
  const from = row !== null ? pointAt(row) : grip && onLine();
  if (row !== null && plot.scene.framing !== state.framing) return;
  const before = { line: state.ownLine, cells: state.rows[row] };
  press = { grip, row, from, ...before, at, hasMoved: false };
  if (grip) (row === null ? svg : grip).setPointerCapture(event.pointerId);
  if (row !== null) select(row);
}

function onMove(event) {
  if (!press) return;
  const { grip, row, from, line, cells, at } = press;
  const now = pixelOf(event);
  press.hasMoved ||= Math.hypot(now.x - at.x, now.y - at.y) > SLOP_PIXELS;
  if (!press.hasMoved || !grip || (row !== null && !canEdit())) return;
  const moved = (name) => {
    const scale = plot.scales[name];
    return scale.value(scale.pixel(from[name]) + now[name] - at[name]);
  };
  const to = { x: moved("x"), y: moved("y") };
  plot.isDragging = true;
  if (grip.id === "own-grip") {
    // Both ends stop when one comes to the edge, so the slope stays.
    const [low, high] = plot.view.y;
    const [least, most] = [low - Math.min(line[1], line[3]), high - Math.max(line[1], line[3])];
    const rise = Math.max(least, Math.min(most, to.y - from.y));
    edit({ ownLine: [line[0], line[1] + rise, line[2], line[3] + rise] }, press);
  } else if (row === null) {
    moveEnd(Number(grip.dataset.end), to, press);
  } else {
    // A value that has not moved keeps all its digits. Shift holds x still.
    if (event.shiftKey || now.x === at.x) delete to.x;
    if (now.y === at.y) delete to.y;
    plot.held = { row, ...from, ...to };
    setPoint(row, to, press, cells);
    drawHeld(grip);
  }
}

function onRelease(event) {
  if (!press) return;
  const { grip, at, hasMoved } = press;
  press = null;
  plot.isDragging = false;
  const { x, y } = plot.scales;
  const isInside = at.x > x.start && at.x < x.end && at.y < y.start && at.y > y.end;
  if (event.type === "pointerup" && !grip && !hasMoved && isInside && canEdit()) {
    addPoint({ x: x.value(at.x), y: y.value(at.y) });
  }
  if (hasMoved && grip) change({ rows: state.rows }); // the view may grow, and the curve with it
}

function onDoubleClick(event) {
  const row = rowOf(gripOf(event));
  // A double click on empty space has just added this point.
  if (row !== added.row || performance.now() - added.time > 700) removePoint(row);
}

function nudge(grip, [right, up], pixels) {
  const row = rowOf(grip);
  const from = row === null ? endAt(Number(grip.dataset.end)) : heldOr(row);
  const to = {
    x: plot.scales.x.stepped(from.x, right * pixels),
    y: plot.scales.y.stepped(from.y, up * pixels),
  };
  if (row === null) return moveEnd(Number(grip.dataset.end), to, grip);
  if (!canEdit()) return;
  if (plot.scene.picture.y_axis.is_whole && Math.abs(to.y - from.y) < 1) to.y = from.y + up;
  plot.held = { row, ...to };
  setPoint(row, right ? { x: to.x } : { y: to.y }, `keys ${row}`);
}

/** Keys may come faster than replies, so a point is moved on from where it was last put. */
const heldOr = (row) => (plot.held?.row === row ? plot.held : pointAt(row));

function onKey(event) {
  const grip = gripOf(event);
  if (!grip || event.ctrlKey || event.metaKey || event.altKey) return;
  const row = rowOf(grip);
  const remove = () => removePoint(row);
  const toggle = () => plot.scene.framing === state.framing && toggleRow(row);
  const onPoints = {
    Enter: toggle,
    " ": toggle,
    PageDown: () => grip.nextSibling?.focus(),
    PageUp: () => grip.previousSibling?.focus(),
    Delete: remove,
    Backspace: remove,
  };
  if (event.key in ARROWS) nudge(grip, ARROWS[event.key], KEY_PIXELS * (event.shiftKey ? 10 : 1));
  else if (row !== null && event.key in onPoints) onPoints[event.key]();
  else return;
  event.preventDefault();
}

export function startDragging() {
  svg.addEventListener("pointerdown", onPress);
  window.addEventListener("pointermove", onMove);
  window.addEventListener("pointerup", onRelease);
  window.addEventListener("pointercancel", onRelease);
  svg.addEventListener("dblclick", onDoubleClick);
  svg.addEventListener("keydown", onKey);
  $("#points").addEventListener("focusin", (event) => select(rowOf(gripOf(event))));
  // A finger on a point moves the point. Anywhere else it scrolls the page.
  const canHold = (grip) => grip && (rowOf(grip) === null || canEdit());
  const holdStill = (event) => canHold(gripOf(event)) && event.preventDefault();
  svg.addEventListener("touchstart", holdStill, { passive: false });
  $("#remove-point").onclick = () => removePoint(plot.selected);
  $("#leave-out").onclick = () => toggleRow(plot.selected);
  watch(["exclude"], labelToggle);
}
