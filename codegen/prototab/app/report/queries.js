// Sorting, filtering and totals. Rows are their positions in the columns.

const collator = new Intl.Collator("en", { numeric: true });
// Letters that Unicode does not take apart.
const PLAIN_LETTERS = { ß: "ss", æ: "ae", œ: "oe", ø: "o", ł: "l", đ: "d", ı: "i", ς: "σ", μ: "u" };
// In a column's id, these mean that its sum would say nothing.
const NOT_SUMMED = new RegExp(
  "(^|_)(id|index|rank|depth|parent|step|stepnum|start|mean|avg|average|median|stdev|p\\d+|min|max" +
    "|peak|largest|cumulative|rate|bw|bandwidth|intensity|efficiency|utilization)(_|$)",
);

// For each row, a number or BigInt that sorts as its cell does; null if it is empty.
function sortKeys(column) {
  if (column.type === "number") {
    return column.values.map((value) => (typeof value === "string" ? BigInt(value) : value));
  }
  const distinct = [...new Set(column.values)].filter((value) => value !== null);
  distinct.sort(column.type === "string" ? collator.compare : undefined);
  const ranks = new Map(distinct.map((value, rank) => [value, rank]));
  return column.values.map((value) => ranks.get(value) ?? null);
}

function sorted(rows, column, descending) {
  const keys = (column.keys ??= sortKeys(column));
  const sign = descending ? -1 : 1;
  const present = rows.filter((row) => keys[row] !== null);
  present.sort((a, b) => (keys[a] < keys[b] ? -sign : keys[a] > keys[b] ? sign : 0));
  return present.concat(rows.filter((row) => keys[row] === null));
}

function folded(text) {
  if (!/[^\0-\x7f]/.test(text)) return text.toLowerCase();
  const bare = text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]/g, "");
  return bare.replace(/[^\0-\x7f]/g, (letter) => PLAIN_LETTERS[letter] ?? letter).normalize();
}

// The rows in which each word of the query stands in some cell as shown, or is its exact number.
function filtered(rows, columns, query) {
  for (const word of folded(query).split(/\s+/).filter(Boolean)) {
    // Spelling out numbers is slow, so it is done only for a word that could be part of one.
    const numeric = /^[-+.,\de]*([pnum]?s|([kmgtpe]i)?b|%)?$/.test(word);
    const tests = columns
      .filter((column) => numeric || column.type !== "number" || column.texts)
      .map((column) => {
        const texts = (column.searched ??= column.values.map((_, row) => folded(cellText(column, row))));
        const exact = column.type === "number" && (Number.isSafeInteger(Math.trunc(word)) ? Number(word) : word);
        return (row) => texts[row].includes(word) || column.values[row] === exact;
      });
    rows = rows.filter((row) => tests.some((test) => test(row)));
  }
  return rows;
}

function isSummed(column) {
  const words = column.id.replace(/([a-z])([A-Z])/g, "$1_$2").toLowerCase();
  return column.type === "number" && !NOT_SUMMED.test(words.replace(/_per_\w+/, ""));
}

// Exact for whole numbers, however large. Null if no row has a value.
function total(column, rows) {
  const values = rows.map((row) => column.values[row]).filter((value) => value !== null);
  if (!values.length) return null;
  const sum = values.reduce((sum, value) => sum + Number(value), 0);
  const whole = values.every((value) => typeof value === "string" || Number.isSafeInteger(value));
  if (whole) return values.reduce((sum, value) => sum + BigInt(value), 0n);
  return sum;
}
