// What the user has typed and chosen. Values are replaced, never altered, so a copy is cheap.

import { store } from "./storage.js";

const MOST_UNDONE = 100;

/** What the fit depends on, as it is for a new table. Each key is sent with every request. */
export const MODEL_DEFAULTS = {
  names: ["x", "y"],
  rows: [], // each an array of texts, as the user wrote them
  reading: { columns: [] }, // what the reader has decided: the server writes it, and we hold it
  options: {}, // the fields of "Read it another way" that apply to cells
  response: 1,
  predictors: [0],
  curve: "linear",
  log_fit: false,
  formula: "",
  formula_curve: "", // a curve that a remedy fits to the formula's two sides
  exclude: [], // the rows that are left out
  where: "", // from a remedy that drops terms, so that it keeps to the same rows
  weights: "", // a column, or an expression from a remedy
  sigma: "", // a column
  family: "",
  method: "",
  errors: "",
  calculator: false,
  logx: false,
  logy: false,
  follows_formula: false, // until the server has said which columns the formula names
};

/** What Undo and Redo cover, and a new table resets. */
const WORK_DEFAULTS = {
  ...MODEL_DEFAULTS,
  source: null, // the file or pasted text that the table came from
  measure: "curve", // or "mean", or "own"
  ownLine: null, // [x1, y1, x2, y2]
};

export const state = {
  ...WORK_DEFAULTS,
  squares: null, // until the user chooses
  panel: null,
  inputs: {},
  target: "",
  theme: null,
  editedAt: 0, // when the table itself last changed
  framing: 0, // goes up whenever the plot should frame the points afresh
};

export const MODEL = Object.keys(MODEL_DEFAULTS);
export const WORK = Object.keys(WORK_DEFAULTS);
const PLOTTED = ["names", "rows", "options", "response", "predictors", "logx", "logy"];

const listeners = [];
const past = [];
const future = [];
let gesture = null;

const copyOf = (keys) => Object.fromEntries(keys.map((key) => [key, state[key]]));
const differences = (values) =>
  Object.fromEntries(Object.entries(values).filter(([key, value]) => value !== state[key]));

/** Calls `listener` after each change to one of `keys`. */
export function watch(keys, listener) {
  listeners.push({ keys, listener });
}

/** A change that is no step of its own: one of view, or one that follows from the last edit. */
export function change(changes, isEdit = false) {
  if (isEdit && ["names", "rows"].some((key) => key in differences(changes))) {
    state.editedAt = Date.now();
  }
  Object.assign(state, changes);
  for (const { keys, listener } of listeners) {
    if (keys.some((key) => key in changes)) listener();
  }
  store(state, isEdit);
}

/** A step that Undo takes back. Edits that are `partOf` one gesture, such as a drag, are one. */
export function edit(changes, partOf = null) {
  if (!WORK.some((key) => key in differences(changes))) return;
  if (partOf === null || partOf !== gesture) past.push(copyOf(WORK));
  if (past.length > MOST_UNDONE) past.shift();
  future.length = 0;
  gesture = partOf;
  // A row that has been emptied off the end of the table takes its mark with it.
  const { rows, exclude } = { ...state, ...changes };
  const isBeyond = exclude.at(-1) >= rows.length;
  change(isBeyond ? { ...changes, exclude: exclude.filter((row) => rows[row]) } : changes, true);
}

export const currentGesture = () => gesture;
export const endGesture = () => (gesture = null);
export const reframed = () => ({ framing: state.framing + 1 });
export const canUndo = () => past.length > 0;
export const canRedo = () => future.length > 0;

function travel(from, to) {
  if (!from.length) return;
  endGesture();
  to.push(copyOf(WORK));
  const work = from.pop();
  const movesPoints = PLOTTED.some((key) => work[key] !== state[key]);
  change({ ...work, ...(movesPoints && reframed()) }, true);
}

export const undo = () => travel(past, future);
export const redo = () => travel(future, past);
export const cancelGesture = () => travel(past, []);
export const beforeGesture = () => past.at(-1);

export function replaceTable(table) {
  const view = { squares: null, inputs: {}, target: "" };
  edit({ ...WORK_DEFAULTS, ...view, ...table, ...reframed() });
}

/** The rows with some cells set, as [row, column, text]. No blank row is left at the end. */
export function withCells(cells, width = state.names.length) {
  const blanks = (count) => Array(count).fill("");
  const added = width - state.names.length;
  const rows = state.rows.map((row) => (added ? [...row, ...blanks(added)] : row));
  for (const [row, column, text] of cells) {
    while (rows.length <= row) rows.push(blanks(width));
    rows[row] = rows[row].with(column, text);
  }
  while (rows.at(-1)?.every((cell) => cell === "")) rows.pop();
  return rows;
}

/** The changes for rows that have been dropped or added. Each mark stays with its own row. */
export function withRows(rows) {
  const marked = new Set(state.exclude.map((row) => state.rows[row]));
  return { rows, exclude: [...rows.keys()].filter((row) => marked.has(rows[row])) };
}

/** Leaves a row out of the fit, or puts it back. */
export function toggleRow(row) {
  if (!state.rows[row]) return;
  const others = state.exclude.filter((each) => each !== row);
  const isOut = others.length < state.exclude.length;
  edit({ exclude: isOut ? others : [...others, row].sort((a, b) => a - b) });
}

/** The names, with new ones up to `width`. */
export function namesUpTo(width) {
  const names = [...state.names];
  for (let count = 1; names.length < width; count++) {
    const name = count > 1 ? `z${count}` : "z";
    if (!names.includes(name)) names.push(name);
  }
  return names;
}

/** The reading, with each column's conventions passed through `alter(conventions, column)`. */
export function withConventions(alter) {
  const columns = state.names.map((_, at) => alter(state.reading.columns[at], at));
  return { ...state.reading, columns };
}

/** Marks the model as it is now, for `isCurrent`. */
export const currentModel = () => copyOf(MODEL);
export const isCurrent = (model) => MODEL.every((key) => state[key] === model[key]);

export const question = (more = {}) => JSON.stringify({ ...currentModel(), ...more });
