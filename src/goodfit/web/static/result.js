// The answer: R², the equation, and the sums of squares that R² compares.

import { $, counted, element, say } from "./dom.js";
import { measure } from "./plot.js";

const PARTS = [
  /`(?:\\.|[^`\\])*`/u, // a name in backticks
  /"(?:\\.|[^"\\])*"/u, // a level
  /\^-?(?:[\d.]+e[-+]\d+|[\p{L}\d_.]+)(?![-+]\d|[\p{L}\d_.(^])/u, // a simple power
  / [-+=] |[*-]/u,
];
const TYPESET = new RegExp(`(${PARTS.map((part) => part.source).join("|")})`, "u");

/** Each term is a block of blocks, so that a line breaks between terms, or else between factors. */
function typeset(equation) {
  const block = (...inside) => element("span", { class: "term" }, ...inside);
  const terms = [block(block())];
  let depth = 0;
  equation.split(TYPESET).forEach((part, at) => {
    const isPlain = at % 2 === 0;
    if (isPlain) depth += part.split("(").length - part.split(")").length;
    if (!isPlain && part === " = ") {
      terms.at(-1).lastChild.append(" =");
      return terms.at(-1).append(" ", block());
    }
    const startsBlock = !isPlain && part[0] === " ";
    if (startsBlock && depth === 0) terms.push(" ", block(block()));
    else if (startsBlock) terms.at(-1).append(" ", block());
    const pieces = isPlain ? [part] : styled(startsBlock ? part.trimStart() : part);
    terms.at(-1).lastChild.append(...pieces);
    if (part === "*" && depth === 0) terms.at(-1).append(block());
  });
  return terms;
}

function styled(part) {
  if (part[0] === '"') return [part];
  if (part[0] === "`") return [element("var", {}, part.slice(1, -1).replace(/\\(.)/g, "$1"))];
  if (part[0] === "^") {
    // The sign is kept, unseen, for a copy of the text and for a screen reader.
    return [element("sup", {}, element("span", {}, "^"), part.slice(1).replaceAll("-", "−"))];
  }
  return [part.replace("-", "−").replace("*", "·")];
}

function bar(from, label, sum, longest) {
  const length = element("i");
  length.style.width = `${(100 * sum.value) / longest || 0}%`;
  const state = from === measure() ? "current" : "";
  const parts = [element("span", {}, label), element("b", {}, sum.text), length];
  return element("div", { class: `sum from-${from} ${state}` }, ...parts);
}

function showSums({ result, own_line }) {
  const own = measure() === "own" && own_line;
  const squares = result.is_weighted ? "Weighted squares" : "Squares";
  const sums = [
    ["mean", `${squares} from the mean`, result.ss_tot],
    ["curve", `${squares} from the curve`, result.ss_res],
    ...(own ? [["own", `${squares} from my line`, own.ss_res]] : []),
  ];
  const longest = Math.max(...sums.map(([, , sum]) => sum.value));
  const { ss_res, r2 } = own || result;
  const ratio = `R² = 1 − ${ss_res.text} ÷ ${result.ss_tot.text} = ${r2}`;
  const lines = [element("p", { class: own ? "from-own" : "" }, ratio)];
  if (own) {
    lines.push(element("p", { class: "from-own" }, ...typeset(own.equation)));
    if (own.is_negative) lines.push(element("p", {}, "Below zero: the mean does better."));
  }
  $("#sums").replaceChildren(...sums.map((sum) => bar(...sum, longest)), ...lines);
}

/** The limits come with the full verdict, once the fit is still. */
export function showParameters(rows) {
  const line = ([name, estimate, limits = "…"]) => {
    const cells = [estimate, limits].map((text) => element("td", {}, text));
    return element("tr", {}, element("th", { scope: "row" }, name), ...cells);
  };
  $("#parameters").hidden = !rows.length;
  $("#parameters tbody").replaceChildren(...rows.map(line));
}

export function showResult(scene) {
  const { result } = scene;
  $("#answer").hidden = !result;
  if (!result) return;
  say($("#r2-label"), result.headline[0]);
  say($("#r2"), result.headline[1]);
  $("#equation").replaceChildren(...typeset(result.equation));
  say($("#r"), result.r);
  say($("#screen"), result.screen?.join("\n"));
  say($("#trend"), result.trend);
  showSums(scene);
  say($("#meaning"), result.meaning);
  const fact = ([name, value]) =>
    element("div", {}, element("dt", {}, name), element("dd", {}, value));
  $("#facts").replaceChildren(...result.facts.map(fact));
  $("#notes").hidden = !result.notes.length;
  if (!result.converged) $("#notes").open = true;
  $("#notes summary").textContent = counted(result.notes.length, "note");
  $("#notes ul").replaceChildren(...result.notes.map((note) => element("li", {}, note)));
}
