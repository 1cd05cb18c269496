// How values read. Text from the data is only ever set as text.

const count = (number) => number.toLocaleString("en");
const counted = (number, noun) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
const numberAt = (column, row) => (column.values[row] === null ? null : Number(column.values[row]));
const cellText = (column, row) => column.texts?.[row] ?? display(column.values[row], column.unit);

function add(parent, tag, text = "", className = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  if (className) child.className = className;
  return child;
}

function display(value, unit) {
  if (value === null) return "";
  if (unit) return withUnit(Number(value), unit);
  // Whole numbers are often ids, so they get no separators.
  if (typeof value !== "number" || Number.isInteger(value)) return String(value);
  const size = Math.abs(value);
  if (size < 1e-6) return value.toExponential(3);
  return String(Number(size < 1 ? value.toPrecision(4) : value.toFixed(3)));
}

const TIMES = { units: ["ps", "ns", "us", "ms", "s"], names: ["ps", "ns", "µs", "ms", "s"], step: 1000 };
const SIZES = { units: ["bytes"], names: ["B", "KiB", "MiB", "GiB", "TiB", "PiB"], step: 1024 };

// The unit to show a value in, by the rule of units.py: its `size` in the given one, and its `suffix`.
function unitFor(value, unit) {
  const ladder = [TIMES, SIZES].find(({ units }) => units.includes(unit));
  if (!ladder) return { size: unit === "fraction" ? 0.01 : 1, suffix: "%" };
  const { units, names, step } = ladder, own = units.indexOf(unit);
  const scaled = (at) => Math.abs(value) / step ** (at - own);
  let at = own;
  while (value && scaled(at) < 1 && at) at--;
  while (Math.round(scaled(at)) >= step && at + 1 < names.length) at++;
  return { size: step ** (at - own), suffix: ` ${names[at]}` };
}

function withUnit(value, unit) {
  const { size, suffix } = unitFor(value, unit), scaled = value / size;
  if (Math.abs(scaled) >= 999.5) return count(Math.round(scaled)) + suffix;
  return Number(scaled.toPrecision(3)) + suffix;
}

// The column that best tells the rows apart.
function namingColumn(table) {
  const texts = table.columns.filter(
    (column) => column.type === "string" && !column.role && !column.prose && column.id !== table.origin,
  );
  const variety = (column) => new Set(column.values.slice(0, 1000)).size;
  return (
    texts.find((column) => table.charts.some((chart) => chart.x === column.id)) ??
    texts.find((column) => column.id === "name") ??
    texts.sort((a, b) => variety(b) - variety(a))[0] ??
    table.columns.find((column) => !column.role)
  );
}

function groupsOf(rows, column) {
  if (!column) return rows.length ? [["", rows]] : [];
  const groups = new Map();
  for (const row of rows) {
    const name = cellText(column, row) || "(none)";
    if (!groups.has(name)) groups.set(name, []);
    groups.get(name).push(row);
  }
  return [...groups];
}
