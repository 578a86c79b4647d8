// Paste. On a cell the text lands there, as in a spreadsheet. Elsewhere it is a new table.

import { $, counted, say } from "./dom.js";
import { readFile, readText } from "./importing.js";
import { MOST } from "./limits.js"; // written by the server
import { edit, namesUpTo, reframed, state, watch, withCells, withConventions } from "./state.js";
import { placeOf } from "./table.js";

// A spreadsheet puts quotes round a cell that holds a tab or a line break.
const CELL = /(?:"([^"]*(?:""[^"]*)*)"|([^\t\n]*))(\t|\n|$)/y;
const LETTER = /\p{L}/u;
const offer = $("#paste-as-table");

function linesOf(pasted, html) {
  const text = pasted.replace(/\r\n?/g, "\n");
  const lines = [[]];
  CELL.lastIndex = 0;
  for (let end = null; end !== ""; ) {
    const [, quoted, bare, after] = CELL.exec(text);
    lines.at(-1).push(bare ?? quoted.replaceAll('""', '"'));
    if ((end = after) === "\n") lines.push([]);
  }
  // Excel and LibreOffice end the last line. Google Sheets does not, so its last may be blank.
  const isCounted = html.match(/<tr[\s>]/gi)?.length === lines.length;
  return text.endsWith("\n") && !isCounted ? lines.slice(0, -1) : lines;
}

/** The table grows to take the block. Pasted on the names, a first line of words is names. */
function land({ row, column }, lines) {
  const heading = row < 0 && LETTER.test(lines[0]) ? lines[0] : [];
  const [top, body] = [Math.max(row, 0), lines.slice(heading.length ? 1 : 0)];
  const end = column + lines.reduce((most, line) => Math.max(most, line.length), 0);
  const width = Math.max(state.names.length, end);
  const height = Math.max(state.rows.length, top + body.length);
  if (width * height > MOST.cells || width > MOST.columns) {
    const size = `${counted(height, "row")} and ${counted(width, "column")}`;
    const most = `${counted(MOST.cells, "cell")} in ${MOST.columns} columns`;
    return say($("#reading-error"), `The table would have ${size}. The page takes up to ${most}.`);
  }
  const cells = body.flatMap((line, down) =>
    line.map((text, across) => [top + down, column + across, text]),
  );
  // A column that is wholly new is read afresh, and follows the table where it leaves a doubt.
  const isNew = (at) => body.length === height && at >= column && at < end;
  edit({
    names: namesUpTo(width).map((name, at) => heading[at - column] || name),
    rows: withCells(cells, width),
    reading: withConventions((held, at) => (isNew(at) ? null : held)),
    ...reframed(),
  });
}

function onPaste(event) {
  const place = placeOf(event.target);
  if (!place && event.target.matches?.("input:not([type])")) return;
  const [text, html] = ["plain", "html"].map((type) => event.clipboardData.getData(`text/${type}`));
  if (!(place ? text : text.trim())) return readFile(event.clipboardData.files[0]);
  if (place && !/[\t\r\n]/.test(text)) return; // part of one cell
  event.preventDefault();
  // From a spreadsheet, 1,5 is one cell.
  const asTable = (otherwise) => readText(text, /<table/i.test(html) ? "tab" : "", otherwise);
  if (!place) return asTable();
  const lines = linesOf(text, html);
  const inPlace = () => {
    land(place, lines);
    offer.hidden = lines.length < 3;
    offer.onclick = () => asTable();
  };
  // A cleared table has nothing to keep, so a block that comes with its names is read as a file is.
  const isCleared = !state.rows.length && String(state.names) === "x,y";
  if (isCleared && place.row <= 0 && !place.column && LETTER.test(lines[0])) asTable(inPlace);
  else inPlace();
}

export function startPasting() {
  document.addEventListener("paste", onPaste);
  watch(["framing"], () => (offer.hidden = true));
}
