// Pasted cells, and files that are opened or dropped. The library's reader makes sense of them.

import { $, element, say } from "./dom.js";
import { Channel, post } from "./server.js";
import { edit, reframed, replaceTable, state, watch, withCells } from "./state.js";
import { placeOf } from "./table.js";

const channel = new Channel($("#data"));
const reading = $("#reading");
const options = reading.querySelector("form");
let upload = null; // the last one, to read again with other options

/** The last column of measurements, against the first other that can lie along an axis. */
function firstChoice({ names, kinds, rows, indexes }) {
  const variety = (at) => new Set(rows.map((row) => row[at]).filter(Boolean)).size;
  const all = names.map((_, at) => at);
  const data = all.filter((at) => !indexes.includes(at));
  const columns = data.length > 1 ? data : all;
  const numbers = columns.filter((at) => kinds[at] === "number");
  // Among many columns, one with few values is more likely a code than a measurement.
  const measured = columns.length > 2 ? numbers.findLast((at) => variety(at) > 3) : undefined;
  const response = measured ?? numbers.at(-1) ?? columns.at(-1);
  const others = columns.filter((at) => at !== response);
  const isAlong = (at) => kinds[at] !== "text" && !/^id$/i.test(names[at]) && variety(at) > 1;
  return { response, predictors: [others.find(isAlong) ?? others[0]] };
}

function replaceWith(table) {
  const { names, rows, notes } = table;
  if (names.length > 1) return replaceTable({ names, rows, notes, ...firstChoice(table) });
  // A lone column is a series, to be fitted against its order.
  const order = names[0] === "row" ? "order" : "row";
  const numbered = rows.map((row, at) => [String(at + 1), ...row]);
  replaceTable({ names: [order, ...names], rows: numbered, notes });
}

const hasNames = (table) => table.names[0] !== "V1";

/** One column goes in line by line, since a blank that the reader skips keeps a row's place. */
function pasteColumn({ row, column }, table, text) {
  const lines = text.trimEnd().split(/\r\n?|\n/);
  const isNamed = hasNames(table) && (row < 0 || (row === 0 && table.kinds[0] !== "text"));
  const names = isNamed ? state.names.with(column, lines.shift()) : state.names;
  const cells = lines.map((line, down) => [Math.max(row, 0) + down, column, line]);
  edit({ names, rows: withCells(cells), ...reframed() });
}

/** Rows that are pasted under the last are added. Any other block replaces the table. */
function pasteAt(place, table, text) {
  const { row, column } = place;
  if (table.names.length === 1) return pasteColumn(place, table, text);
  const isBelow = row > 0 && row >= state.rows.length;
  const fits = column + table.names.length <= state.names.length;
  if (!isBelow || !fits || hasNames(table)) return replaceWith(table);
  const cells = table.rows.flatMap((texts, down) =>
    texts.map((cell, across) => [row + down, column + across, cell]),
  );
  edit({ rows: withCells(cells), ...reframed() });
}

/** `source` has the `content`, its `name`, and its `separator` if that is known. */
function read(source, place = null) {
  const { content, ...known } = source;
  const query = new URLSearchParams([...new FormData(options), ...Object.entries(known)]);
  channel.ask(
    (signal) => post(`read?${query}`, content, signal),
    (table) => {
      const { notes } = state;
      if (!table.error) place ? pasteAt(place, table, content) : replaceWith(table);
      upload = table.error || state.notes !== notes ? source : null;
      showReading();
      say($("#reading-error"), table.error?.message);
    },
  );
}

function readNew(source, place) {
  options.reset();
  options.parentElement.open = false;
  read(source, place);
}

const readFile = (file) => file && readNew({ content: file, name: file.name });

function showReading() {
  const notes = state.notes.map((note) => element("li", {}, note));
  reading.querySelector("ul").replaceChildren(...notes);
  reading.querySelector("details").hidden = !upload;
  reading.hidden = !upload && !notes.length;
}

function onPaste(event) {
  const place = placeOf(event.target);
  if (!place && event.target.matches?.("input:not([type])")) return;
  const text = event.clipboardData.getData("text/plain");
  const [file] = event.clipboardData.files;
  if (!text.trim()) return readFile(file);
  if (place && !/[\t\r\n]/.test(text.trim())) return; // one value, for this cell
  event.preventDefault();
  // From a spreadsheet, 1,5 is one cell.
  const isCells = /<table/i.test(event.clipboardData.getData("text/html"));
  readNew({ content: text, name: "the pasted text", separator: isCells ? "tab" : "" }, place);
}

function onDrag(event) {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  $("#drop-veil").hidden = event.type !== "dragover";
  if (event.type === "drop") readFile(event.dataTransfer.files[0]);
}

export function startImporting() {
  document.addEventListener("paste", onPaste);
  for (const type of ["dragover", "dragleave", "drop"]) document.addEventListener(type, onDrag);
  $("#open").onclick = () => $("#file").click();
  $("#file").onchange = ({ target }) => {
    readFile(target.files[0]);
    target.value = "";
  };
  options.onchange = () => read(upload);
  options.onsubmit = (event) => event.preventDefault();
  watch(["notes"], () => {
    upload = null;
    showReading();
  });
  watch(["rows"], () => say($("#reading-error"), ""));
}
