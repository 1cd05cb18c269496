// The order of a column's cells.

const collator = new Intl.Collator("en", { numeric: true });

function numberKey(value) {
  if (typeof value !== "string") return value;
  return value === "NaN" ? null : isFiniteValue(value) ? BigInt(value) : Number(value);
}

// For each row, a number or BigInt that sorts as its cell does; null if it has no place.
function sortKeys(column) {
  if (column.keys) return column.keys;
  if (column.type === "number") return (column.keys = column.values.map(numberKey));
  const distinct = [...new Set(column.values)].filter((value) => value !== null);
  distinct.sort(column.type === "string" ? collator.compare : undefined);
  const ranks = new Map(distinct.map((value, rank) => [value, rank]));
  return (column.keys = column.values.map((value) => ranks.get(value) ?? null));
}

function sorted(rows, column, descending) {
  const keys = sortKeys(column), sign = descending ? -1 : 1;
  const present = rows.filter((row) => keys[row] !== null);
  present.sort((a, b) => (keys[a] < keys[b] ? -sign : keys[a] > keys[b] ? sign : 0));
  return present.concat(rows.filter((row) => keys[row] === null));
}
