// A column's new name, carried into whatever was written with its old one.

// A name in backticks; a level or a number, which is passed over; or a bare name, but no function's.
const TOKEN =
  /`((?:\\.|[^`\\])*)`|"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|\.?\d[\d.]*(?:e[-+]?\d+)?|([\p{L}_.][\p{L}\p{M}\p{N}_.]*)(\s*\()?/giu;
const BARE = /^(?!(TRUE|FALSE|True|False|NA|and|or|not|in|if|for)$)\p{L}[\p{L}\d_.]*$/u;

const quoted = (name) => (BARE.test(name) ? name : `\`${name.replace(/[`\\]/g, "\\$&")}\``);

/** The changes that give the state `before` these names. */
export function withNames(before, names) {
  const rename = (token, ticked, bare, call) => {
    const old = ticked?.replace(/\\(.)/g, "$1") ?? bare;
    const at = before.names.indexOf(old);
    return call || at < 0 || names.includes(old) ? token : quoted(names[at]);
  };
  const keys = ["formula", "where", "weights"].filter((key) => typeof before[key] === "string");
  return { names, ...Object.fromEntries(keys.map((key) => [key, before[key].replace(TOKEN, rename)])) };
}
