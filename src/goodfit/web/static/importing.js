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
function firstChoice({ names, kinds, rows }) {
  const variety = (at) => new Set(rows.map((row) => row[at]).filter(Boolean)).size;
  const columns = names.map((_, at) => at);
  const numbers = columns.filter((at) => kinds[at] === "number");
  // Among many columns, one with few values is more likely a code than a measurement.
  const measured = names.length > 2 ? numbers.findLast((at) => variety(at) > 3) : undefined;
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

/** One column, or rows under the last, go in where they were pasted. Others replace the table. */
function pasteAt({ row, column }, table) {
  const width = table.names.length;
  const isBelow = row >= state.rows.length && row > 0 && column + width <= state.names.length;
  if (width > 1 && !isBelow) return replaceWith(table);
  const first = Math.max(row, 0);
  const cells = table.rows.flatMap((texts, down) =>
    texts.map((text, across) => [first + down, column + across, text]),
  );
  const isNamed = width === 1 && row <= 0 && table.names[0] !== "V1";
  const names = isNamed ? state.names.with(column, table.names[0]) : state.names;
  edit({ names, rows: withCells(cells), ...reframed() });
}

function read(source, place = null) {
  const query = new URLSearchParams([...new FormData(options), ["name", source.name]]);
  channel.ask(
    (signal) => post(`read?${query}`, source.content, signal),
    (table) => {
      if (!table.error) place ? pasteAt(place, table) : replaceWith(table);
      upload = source;
      showReading();
      say($("#reading-error"), table.error?.message);
    },
  );
}

function readNew(content, name, place) {
  options.reset();
  options.parentElement.open = false;
  read({ content, name }, place);
}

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
  if (!text.trim()) return file && readNew(file, file.name);
  if (place && !/[\t\r\n]/.test(text.trim())) return; // one value, for this cell
  event.preventDefault();
  readNew(text, "the pasted text", place);
}

function onDrag(event) {
  if (!event.dataTransfer.types.includes("Files")) return;
  event.preventDefault();
  $("#drop-veil").hidden = event.type !== "dragover";
  const [file] = event.type === "drop" ? event.dataTransfer.files : [];
  if (file) readNew(file, file.name);
}

export function startImporting() {
  document.addEventListener("paste", onPaste);
  for (const type of ["dragover", "dragleave", "drop"]) document.addEventListener(type, onDrag);
  $("#open").onclick = () => $("#file").click();
  $("#file").onchange = ({ target }) => {
    if (target.files.length) readNew(target.files[0], target.files[0].name);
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
