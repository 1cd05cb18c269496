// How cells read. A row is its position in the columns.
// In a number column, text stands for what JSON cannot hold: a long integer, NaN or an infinity.

const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const cellText = (column, row) => column.texts?.[row] ?? display(column.values[row], column.unit);
const isFiniteValue = (value) => value !== null && Number.isFinite(Number(value));
const numberAt = (column, row) => (isFiniteValue(column.values[row]) ? Number(column.values[row]) : null);

function display(value, unit) {
  if (value === null) return "";
  if (unit && isFiniteValue(value)) return withUnit(Number(value), unit);
  // Whole numbers are often ids, so they get no separators.
  if (typeof value !== "number" || Number.isInteger(value)) return String(value);
  const size = Math.abs(value);
  if (size < 1e-6) return value.toExponential(3);
  return String(Number(size < 1 ? value.toPrecision(4) : value.toFixed(3)));
}

// The rows of each key, in the order in which the keys first come.
function grouped(rows, key) {
  const groups = new Map();
  for (const row of rows) {
    const own = key(row);
    groups.get(own)?.push(row) ?? groups.set(own, [row]);
  }
  return groups;
}

// Pairs of a cell's text and the rows that have it.
const groupsOf = (rows, column) => [...grouped(rows, (row) => (column ? cellText(column, row) || "(none)" : ""))];
