// Which rows pass the search and the columns' filters.
// A filter has its column's `id`, and any of `values` to choose from and the typed `match`, `from` and `to`.

// Letters that Unicode does not take apart.
const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ", μ: "u" };

function folded(text) {
  if (!/[^\0-\x7f]/.test(text)) return text.toLowerCase();
  const bare = text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]/g, "");
  return bare.replace(/[^\0-\x7f]/g, (letter) => PLAIN_LETTERS[letter] ?? letter).normalize();
}

const searched = (column) => (column.searched ??= column.values.map((_, row) => folded(cellText(column, row))));

function passing(table, query, filters) {
  const tests = [
    ...filters.flatMap((filter) => filterTests(columnOf(table, filter.id), filter)),
    ...folded(query).split(/\s+/).filter(Boolean).map((word) => wordTest(table.shown, word)),
  ];
  return tests.reduce((rows, test) => rows.filter(test), allRows(table));
}

// A word may be any part of a text, but only the whole of a number or of its unit.
function wordTest(columns, word) {
  // Spelling out numbers is slow, so it is done only for a word that could stand in one.
  const numeric = /^[-+.,\de]*([pnum]?s|([kmgtp]i)?b|%|nan|infinity)?$/.test(word);
  const tests = columns.flatMap((column) => {
    if (column.type !== "number") return [containing(column, word)];
    if (!numeric && !column.texts) return [];
    const texts = searched(column);
    return [equalling(column, word), (row) => texts[row].includes(word) && texts[row].split(" ").includes(word)];
  });
  return (row) => tests.some((test) => test(row));
}

function containing(column, text) {
  const texts = searched(column);
  return (row) => texts[row].includes(text);
}

// A number equals its exact value, and what its cell shows.
function equalling(column, text) {
  const number = typedNumber(text, column.unit), keys = sortKeys(column), texts = searched(column);
  return (row) => (number !== null && keys[row] == number) || texts[row] === text;
}

function filterTests(column, { values, match, from, to }) {
  const chosen = values && new Set(values);
  return [
    chosen && ((row) => chosen.has(column.values[row])),
    match && (column.type === "number" ? equalling : containing)(column, folded(match)),
    from && bounded(column, from, (cell, bound) => cell >= bound),
    to && bounded(column, to, (cell, bound) => cell <= bound),
  ].filter(Boolean);
}

// One end of a range, or null if the text is none. A time may stop early, as `2024-03` does.
function typedBound(column, text) {
  if (column.type === "number") return typedNumber(text, column.unit);
  return /^\d{4}(-\d\d(-\d\d([ T]\d\d(:\d\d(:\d\d(\.\d+)?)?)?)?)?)?$/.test(text) ? text.replace("T", " ") : null;
}

function bounded(column, text, holds) {
  const bound = typedBound(column, text);
  if (column.type === "number") {
    const keys = sortKeys(column);
    return (row) => keys[row] !== null && holds(keys[row], bound);
  }
  const inFull = (time) => time + "0000-00-00 00:00:00.000000000".slice(time.length);
  return (row) => column.values[row] !== null && holds(inFull(column.values[row]).slice(0, bound.length), bound);
}

function filterText(column, { values, match, from, to }) {
  const shown = (value) => {
    const row = column.values.indexOf(value);
    return (row < 0 ? display(value) : cellText(column, row)) || (value === null ? "null" : "empty");
  };
  const parts = [
    values && (values.length > 3 ? counted(values.length, "value") : values.map(shown).join(" or ")),
    match && (column.type === "number" ? match : `contains ${match}`),
    [from && `from ${from}`, to && `${from ? "to" : "up to"} ${to}`].filter(Boolean).join(" "),
  ];
  return `${column.label}: ${parts.filter(Boolean).join(", ")}`;
}
