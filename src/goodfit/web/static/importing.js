// A file or pasted text as a new table, and "Read it another way". The library's reader reads it.

import { $, element, say, whenChanged } from "./dom.js";
import { MOST } from "./limits.js"; // written by the server
import { plot } from "./plot.js";
import { Channel, post } from "./server.js";
import { currentModel, edit, reframed, replaceTable, state, watch, withRows } from "./state.js";

const LAYOUT = ["header", "sheet", "table", "keep_totals"]; // these need the source read again
const channel = new Channel($("#data"));
const form = $("#reading form");
const dialog = $("#opening");
let opening = null; // the new source that the dialog waits for
let refused = null; // a source that gave no table, but may with another layout

/**
 * The table's corrected rows, with the rows that another layout adds or drops at either end.
 * Null if the layout gives other rows altogether.
 */
function withCorrections({ names, rows }) {
  const [before, after] = [state.source.rows, rows].map((all) => all.map(JSON.stringify));
  const [had, has] = [new Set(before), new Set(after)];
  const [first, last] = ["findIndex", "findLastIndex"].map((f) => after[f]((row) => had.has(row)));
  const isWhole = after.slice(first, last + 1).every((row) => had.has(row));
  if (names.length !== state.names.length || first < 0 || !isWhole) return null;
  const isDropped = (row) => had.has(row) && !has.has(row);
  const kept = state.rows.filter((row) => !isDropped(JSON.stringify(row)));
  return [...rows.slice(0, first), ...kept, ...rows.slice(last + 1)];
}

const partOf = ({ sheet, layout }) => JSON.stringify([sheet, layout.table ?? ""]);

/** Each sheet or table of a source keeps its corrections while another is shown. */
function adopt(from, table) {
  const { names, rows, reading, notes, sheets, sheet, picked } = table;
  const source = { ...from, names, rows, notes, sheets, sheet };
  const fresh = { names, rows, reading, source, ...picked };
  if (from.content !== state.source?.content) return replaceTable(fresh);
  if (partOf(source) === partOf(state.source)) {
    const corrected = withCorrections(table);
    // Totals that are asked for must not be found and left out again among the cells.
    const options = { ...state.options, keep_totals: from.layout.keep_totals ?? "" };
    if (!corrected) return replaceTable({ ...fresh, options });
    const renamed = names.map((name, at) =>
      name === state.source.names[at] ? state.names[at] : name,
    );
    return edit({ names: renamed, ...withRows(corrected), source, options, ...reframed() });
  }
  source.parts = { ...from.parts, [partOf(state.source)]: { ...currentModel(), options: {} } };
  replaceTable({ ...fresh, ...source.parts[partOf(source)] });
}

const copyOf = (file) =>
  file.size > MOST.bytes ? file : file.arrayBuffer().then((bytes) => new Blob([bytes]), () => file);

/** `otherwise` is called in place of showing an error or a lone column. */
function read(source, otherwise = null) {
  const isNew = source === opening;
  const { name, separator, layout } = source;
  const query = new URLSearchParams({ name, separator, ...layout });
  channel.ask(
    async (signal) => {
      // A copy, since a file cannot be read again once it has changed on disk.
      if (source.content instanceof File) source.content = await copyOf(source.content);
      return post(`read?${query}`, source.content, signal);
    },
    (table) => {
      if (isNew && (source !== opening || !dialog.open)) return; // it was cancelled
      if (isNew) dialog.close();
      if (otherwise && (table.error || table.is_series)) return otherwise();
      if (!table.error) return adopt(source, table);
      refused = { ...source, sheets: table.sheets ?? [] };
      showFields();
      say($("#reading-error"), table.error.message);
    },
  );
}

/** The page takes no edits meanwhile, since the new table would replace them. */
function open(content, name, separator = "", otherwise = null) {
  opening = { content, name, separator, layout: {} };
  say($("#opening p"), `Opening ${name}…`);
  dialog.showModal();
  read(opening, otherwise);
}

export const isOpening = () => dialog.open;

export function readText(text, separator, otherwise) {
  open(new Blob([text]), "the pasted text", separator, otherwise);
}

export function readFile(file) {
  if (file) open(file, file.name);
}

const offerSheets = whenChanged((sheets) => {
  const choices = sheets.map((value) => element("option", { value }, value));
  form.elements.sheet.replaceChildren(...choices);
});

function showFields() {
  const source = refused ?? state.source;
  const sheets = source?.sheets ?? [];
  const values = { ...state.options, sheet: source?.sheet, ...source?.layout };
  const isHidden = { sheet: sheets.length < 2, header: !source, table: !source };
  offerSheets(sheets);
  for (const field of form.elements) {
    field.value = values[field.name] ?? "";
    field.parentNode.hidden = isHidden[field.name] ?? false;
  }
}

function onField({ target: { name, value } }) {
  const source = refused ?? state.source;
  if (!source || !LAYOUT.includes(name)) {
    return edit({ options: { ...state.options, [name]: value }, ...reframed() });
  }
  const kept = name === "sheet" ? {} : source.layout;
  read({ ...source, layout: { ...kept, [name]: value } });
}

const drawNotes = whenChanged((notes) => {
  $("#reading ul").replaceChildren(...notes.map((note) => element("li", {}, note)));
});

/** Notes on the layout stay with the source. Those on cells come with each fit. */
export function showReading({ notes = [], error }) {
  drawNotes([...(state.source?.notes ?? []), ...notes]);
  if (error?.names_field) form.parentNode.open = true;
}

function onDrag(event) {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  $("#drop-veil").hidden = event.type !== "dragover";
  if (event.type === "drop") readFile(event.dataTransfer.files[0]);
}

export function startImporting() {
  for (const type of ["dragover", "dragleave", "drop"]) document.addEventListener(type, onDrag);
  $("#open").onclick = () => $("#file").click();
  $("#file").onchange = ({ target }) => {
    readFile(target.files[0]);
    target.value = "";
  };
  $("#opening button").onclick = () => dialog.close();
  form.onchange = onField;
  form.onsubmit = (event) => event.preventDefault();
  watch(["rows", "source", "options"], () => {
    if (plot.isDragging) return;
    refused = null;
    say($("#reading-error"), "");
    showFields();
  });
}
