// The editable table. Only the rows in view exist as elements, so a long one stays quick.

import { $, assign, counted, element, say } from "./dom.js";
import { plot } from "./plot.js";
import { withNames } from "./renaming.js";
import { beforeGesture, cancelGesture, currentGesture, edit, endGesture } from "./state.js";
import { namesUpTo, reframed, replaceTable, state, toggleRow, watch, withCells, withRows } from "./state.js";

const SPARE_ROWS = 8; // built beyond each edge of the view
const FEWEST_SHOWN = 8;
const sheet = $("#sheet");
const head = sheet.querySelector("thead");
const body = sheet.querySelector("tbody");
const [above, below] = [0, 1].map(() => element("tr", { class: "spacer", "aria-hidden": true }));
const built = new Map(); // row → its element
let selectedRow = null;
let fault = { row: null, columns: [] };
let builtColumns = 0;
let height = 32; // of a row, in pixels
let entryColumn = null; // where a run of Tabs began, and where Enter returns, as in a spreadsheet

const shownRows = () => Math.max(state.rows.length + 1, FEWEST_SHOWN);
export const isTyping = () => currentGesture() === "typing";

/** The row and column of a cell's input. The names are row -1. */
export function placeOf(node) {
  const { row, column } = node.dataset ?? {};
  return row && column ? { row: Number(row), column: Number(column) } : null;
}

function cell(row, column) {
  const plain = { autocomplete: "off", autocapitalize: "off", spellcheck: false, size: 1 };
  return element("input", { "data-row": row, "data-column": column, ...plain });
}

function remover(label, action) {
  const button = element("button", { "aria-label": label, title: label, class: "remove" }, "×");
  // The second click of a double click would fall on whatever has moved up.
  button.onclick = (event) => event.detail < 2 && action();
  return button;
}

/** Room for the first rows' values, and for most of the name. */
function fitColumns() {
  const widths = state.names.map((name, column) => {
    const lengths = state.rows.slice(0, 50).map((row) => row[column].length);
    return Math.min(18, Math.max(5, Math.min(name.length, 12), ...lengths)) * 0.6 + 1.1;
  });
  head.querySelectorAll("th").forEach((th, column) => (th.style.width = `${widths[column]}rem`));
  const total = widths.reduce((sum, width) => sum + width);
  sheet.style.setProperty("--cells-width", `${total}rem`);
  $("main").classList.toggle("wide-table", total > 12);
}

function buildHead() {
  const names = state.names.map((_, column) => {
    const input = cell(-1, column);
    input.setAttribute("aria-label", `Name of column ${column + 1}`);
    const canRemove = state.names.length > 2;
    const remove = remover(`Remove column ${column + 1}`, () => removeColumn(column));
    return element("th", { scope: "col" }, input, ...(canRemove ? [remove] : []));
  });
  head.replaceChildren(element("tr", {}, element("td"), ...names, element("td")));
  body.replaceChildren(above, below);
  built.clear();
  builtColumns = state.names.length;
  fitColumns();
}

function buildRow(row) {
  const remove = remover(`Remove row ${row + 1}`, () => removeRow(row));
  remove.tabIndex = -1;
  const cells = state.names.map((_, column) => element("td", {}, cell(row, column)));
  const label = `Leave out row ${row + 1}`;
  const number = element("button", { "aria-label": label, title: label, tabindex: -1 }, row + 1);
  number.onclick = () => toggleRow(row);
  return element("tr", {}, element("th", { scope: "row" }, number), ...cells, element("td", {}, remove));
}

/**
 * During a drag the new value is drawn over the box: a change to the box itself would set the
 * browser's autofill to work, which takes longer than the fit.
 */
function fill(input, cell) {
  const text = cell.replaceAll("\n", " "); // a box cannot show a line break
  const isCovered = plot.isDragging && input.value !== text;
  if (isCovered) return assign(input.parentNode, { "data-live": text });
  input.parentNode.removeAttribute("data-live");
  if (input.value !== text) input.value = input.title = text;
}

function draw() {
  if (builtColumns !== state.names.length) buildHead();
  head.querySelectorAll("input").forEach((input, column) => fill(input, state.names[column]));
  const inView = Math.ceil(window.innerHeight / height);
  const scrolled = Math.min(Math.floor(sheet.scrollTop / height), shownRows() - inView);
  const first = Math.max(0, scrolled - SPARE_ROWS);
  const end = Math.min(shownRows(), first + inView + 2 * SPARE_ROWS);
  above.style.height = `${first * height}px`;
  below.style.height = `${(shownRows() - end) * height}px`;
  for (const [row, line] of built) {
    if (row < first || row >= end) built.delete(row) && line.remove();
  }
  for (let row = first; row < end; row++) {
    if (!built.has(row)) {
      built.set(row, buildRow(row));
      (built.get(row - 1) ?? above).after(built.get(row));
    }
    const line = built.get(row);
    line.classList.toggle("blank", row >= state.rows.length);
    line.classList.toggle("selected", row === selectedRow);
    line.classList.toggle("left-out", state.exclude.includes(row));
    assign(line.querySelector("th button"), { "aria-pressed": state.exclude.includes(row) });
    line.querySelectorAll("input").forEach((input, column) => {
      fill(input, state.rows[row]?.[column] ?? "");
      assign(input, {
        "aria-label": `${state.names[column]}, row ${row + 1}`,
        "aria-invalid": row === fault.row && fault.columns.includes(column),
      });
    });
  }
  sheet.style.setProperty("--digits", String(shownRows()).length);
  say($("#row-count"), counted(state.rows.length, "row"));
}

function reveal(row) {
  const lowest = (row + 2) * height - sheet.clientHeight;
  sheet.scrollTop = Math.max(lowest, Math.min(sheet.scrollTop, row * height));
  draw();
}

/** Marks the row of the selected point, and scrolls to it. Null takes the mark off. */
export function markRow(row) {
  if (selectedRow === row) return;
  selectedRow = row;
  if (row === null || sheet.contains(document.activeElement)) draw();
  else reveal(row);
}

/** Marks a bad cell and scrolls to it, but never away from one that is being typed in. */
export function markFault(row, columns = []) {
  if (row === fault.row && String(columns) === String(fault.columns)) return;
  fault = { row, columns };
  $("#show-fault").hidden = row === null;
  if (row === null || isTyping()) return draw();
  const focused = document.activeElement;
  height = head.getBoundingClientRect().height; // on loading, this comes before the first resize
  reveal(row);
  const input = built.get(row)?.querySelectorAll("input")[columns[0]];
  if (!input) return;
  const [box, view] = [input, sheet].map((node) => node.getBoundingClientRect());
  if (box.left < view.left || box.right > view.right) sheet.scrollLeft += box.right - view.right;
  if (!focused.isConnected) input.focus();
}

function focusCell(row, column) {
  if (row < -1 || row >= shownRows() || column < 0 || column >= builtColumns) return;
  if (row >= 0) reveal(row);
  const input = (built.get(row) ?? head).querySelectorAll("input")[column];
  input.focus();
  input.select();
}

function removeRow(row) {
  if (row < state.rows.length) edit({ ...withRows(state.rows.toSpliced(row, 1)), ...reframed() });
}

function removeColumn(column) {
  const moved = (at) => at - (at > column);
  const follow = (at) => (typeof at === "string" ? at : at === column ? "" : moved(at));
  const kept = state.predictors.filter((at) => at !== column).map(moved);
  const others = (used) => [0, 1].find((at) => !used.includes(at)) ?? 0;
  const response = state.response === column ? others(kept) : moved(state.response);
  const predictors = kept.filter((at) => at !== response);
  edit({
    names: state.names.toSpliced(column, 1),
    rows: state.rows.map((row) => row.toSpliced(column, 1)),
    reading: { ...state.reading, columns: state.reading.columns.toSpliced(column, 1) },
    response,
    predictors: predictors.length ? predictors : [others([response])],
    weights: follow(state.weights),
    sigma: follow(state.sigma),
    ...reframed(),
  });
}

function addColumn() {
  const width = state.names.length + 1;
  edit({ names: namesUpTo(width), rows: withCells([], width) });
  focusCell(-1, state.names.length - 1);
}

function onInput({ target }) {
  const { row, column } = placeOf(target);
  // From the names as they were, since a half-typed one may be an unknown of the formula.
  const changes =
    row < 0
      ? withNames(isTyping() ? beforeGesture() : state, state.names.with(column, target.value))
      : { rows: withCells([[row, column, target.value]]) };
  edit({ ...changes, ...reframed() }, "typing");
}

function cancelTyping(row, column) {
  cancelGesture();
  focusCell(row, column);
}

/** A first click selects the whole cell, so that typing replaces it. A second places the caret. */
function onPress(event) {
  entryColumn = null;
  if (!placeOf(event.target) || event.target === document.activeElement) return;
  event.preventDefault();
  event.target.focus();
  event.target.select();
}

function onKey(event) {
  const place = placeOf(event.target);
  if (!place || event.isComposing) return;
  const { row, column } = place;
  const { selectionStart, selectionEnd, value } = event.target;
  const began = entryColumn ?? column;
  if (event.key === "Tab") entryColumn = event.shiftKey ? null : began;
  const actions = {
    Enter: event.ctrlKey
      ? () => toggleRow(row)
      : () => focusCell(row + (event.shiftKey ? -1 : 1), began),
    ArrowDown: () => focusCell(row + 1, column),
    ArrowUp: () => focusCell(row - 1, column),
    ArrowLeft: !event.shiftKey && selectionEnd === 0 && (() => focusCell(row, column - 1)),
    ArrowRight:
      !event.shiftKey && selectionStart === value.length && (() => focusCell(row, column + 1)),
    Delete: event.ctrlKey && row >= 0 && (() => removeRow(row)),
    Escape: isTyping() ? () => cancelTyping(row, column) : () => $("#open").focus(),
  };
  if (!actions[event.key]) return;
  event.preventDefault();
  entryColumn = null;
  actions[event.key]();
}

export function startTable() {
  sheet.addEventListener("input", onInput);
  sheet.addEventListener("keydown", onKey);
  sheet.addEventListener("focusout", endGesture);
  sheet.addEventListener("mousedown", onPress);
  sheet.addEventListener("scroll", draw);
  const resizing = new ResizeObserver(() => {
    height = head.getBoundingClientRect().height || height;
    draw();
  });
  for (const node of [sheet, head]) resizing.observe(node);
  $("#add-column").onclick = addColumn;
  $("#show-fault").onclick = () => focusCell(fault.row, fault.columns[0] ?? 0);
  $("#clear").onclick = () => {
    replaceTable({ names: ["x", "y"], rows: [] });
    focusCell(0, 0);
  };
  watch(["names", "rows", "exclude"], draw);
  let source;
  watch(["framing"], () => {
    if (isTyping()) return;
    fitColumns();
    if (source === state.source) return;
    source = state.source;
    markFault(null);
    sheet.scrollTo(0, 0);
  });
}
