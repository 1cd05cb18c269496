// What a column holds in some rows: its nulls, its range and its commonest values.

const HISTOGRAM_BINS = 24;
const COMMONEST = 50;

const hasRange = (column) => ["number", "date", "datetime"].includes(column.type);

function showSpread(list, histogram, column, rows) {
  const present = rows.filter((row) => column.values[row] !== null);
  const facts = {
    Rows: count(rows.length),
    Nulls: count(rows.length - present.length),
    Distinct: count(new Set(present.map((row) => column.values[row])).size),
  };
  const ordered = hasRange(column) ? sorted(present, column).filter((row) => sortKeys(column)[row] !== null) : [];
  if (ordered.length) {
    facts.Least = cellText(column, ordered[0]);
    if (column.type === "number") facts.Median = medianText(column, ordered);
    facts.Greatest = cellText(column, ordered.at(-1));
  }
  for (const [name, text] of Object.entries(facts)) {
    const item = add(list, "div");
    add(item, "dt", name);
    add(item, "dd", text);
  }
  if (column.type === "number") showHistogram(histogram, column, ordered);
}

function medianText(column, ordered) {
  const [low, high] = [ordered[(ordered.length - 1) >> 1], ordered[ordered.length >> 1]];
  if (column.values[low] === column.values[high]) return cellText(column, low);
  const [a, b] = [low, high].map((row) => sortKeys(column)[row]);
  const long = typeof a === "bigint" && typeof b === "bigint";
  return display(long ? String((a + b) / 2n) : (Number(a) + Number(b)) / 2, column.unit);
}

function showHistogram(box, column, ordered) {
  const numbers = ordered.map((row) => numberAt(column, row)).filter((number) => number !== null);
  const least = numbers[0], width = (numbers.at(-1) - least) / HISTOGRAM_BINS;
  if (!(width > 0 && width < Infinity)) return;
  const bins = Array(HISTOGRAM_BINS).fill(0);
  for (const number of numbers) bins[Math.min(Math.floor((number - least) / width), HISTOGRAM_BINS - 1)]++;
  bins.forEach((size, at) => {
    const bar = add(box, "span");
    bar.style.height = size ? `max(2px, ${(100 * size) / Math.max(...bins)}%)` : 0;
    bar.title = `${counted(size, "row")} from ${display(least + at * width, column.unit)}`;
  });
}

// Pairs of a value and its rows: those chosen, then the commonest. Also how many others there are.
function commonest(column, rows, chosen) {
  const groups = grouped(rows, (row) => column.values[row]);
  const others = [...groups].filter(([value]) => !chosen.has(value)).sort((a, b) => b[1].length - a[1].length);
  const listed = [...[...chosen].map((value) => [value, groups.get(value) ?? []]), ...others.slice(0, COMMONEST)];
  return { listed, more: Math.max(others.length - COMMONEST, 0) };
}
