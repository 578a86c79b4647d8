// What the user has typed and chosen. Its arrays are replaced, never altered, so Undo is a copy.

import { store } from "./storage.js";

const MOST_UNDONE = 100;
const MOST_SQUARES = 150; // more would hide the points, until the user asks for them

export const state = {
  names: ["x", "y"],
  rows: [], // each an array of texts
  notes: [], // the reader's, about the last paste or file
  response: 1,
  predictors: [0],
  curve: "linear",
  logFit: false,
  formula: "",
  measure: "curve", // or "mean", or "own"
  squares: true,
  ownLine: null, // [x1, y1, x2, y2]
  panel: null,
  inputs: {},
  target: "",
  theme: null,
  framing: 0, // goes up whenever the plot should frame the points afresh
};

const listeners = [];
const history = [];
let lastGesture = null;

/** Calls `listener` after each change to one of `keys`. */
export function watch(keys, listener) {
  listeners.push({ keys, listener });
}

export function change(changes) {
  Object.assign(state, changes);
  for (const { keys, listener } of listeners) {
    if (keys.some((key) => key in changes)) listener();
  }
  store(state);
}

/** A change that Undo takes back. Those of one `gesture`, such as a drag, go back together. */
export function edit(changes, gesture = null) {
  if (gesture === null || gesture !== lastGesture) {
    // The picked columns are positions among the names, so they go back with them.
    const keys = [
      ...Object.keys(changes),
      ...("names" in changes ? ["response", "predictors"] : []),
    ];
    history.push(Object.fromEntries(keys.map((key) => [key, state[key]])));
    if (history.length > MOST_UNDONE) history.shift();
  }
  lastGesture = gesture;
  change(changes);
}

export const reframed = () => ({ framing: state.framing + 1 });
export const canUndo = () => history.length > 0;

export function undo() {
  lastGesture = null;
  if (canUndo()) change({ ...history.pop(), ...reframed() });
}

export function replaceTable(table) {
  const fresh = { notes: [], response: 1, predictors: [0], curve: "linear", formula: "" };
  const unset = { measure: "curve", ownLine: null, inputs: {}, target: "" };
  const squares = table.rows.length <= MOST_SQUARES;
  edit({ ...fresh, ...unset, squares, ...table, ...reframed() });
}

export const blankRow = () => state.names.map(() => "");

/** The rows with some cells set, as [row, column, text]. No blank row is left at the end. */
export function withCells(cells) {
  const rows = [...state.rows];
  for (const [row, column, text] of cells) {
    while (rows.length <= row) rows.push(blankRow());
    rows[row] = rows[row].with(column, text);
  }
  while (rows.at(-1)?.every((cell) => cell === "")) rows.pop();
  return rows;
}

/** The keys on which the fit depends. */
export const MODEL = ["names", "rows", "response", "predictors", "curve", "logFit", "formula"];

/** Marks the model as it is now, for `isCurrent`. */
export const currentModel = () => MODEL.map((key) => state[key]);
export const isCurrent = (model) => MODEL.every((key, at) => state[key] === model[at]);

export function question(more = {}) {
  const { names, rows, response, predictors, curve, formula } = state;
  const log_fit = state.logFit;
  return JSON.stringify({ names, rows, response, predictors, curve, log_fit, formula, ...more });
}
