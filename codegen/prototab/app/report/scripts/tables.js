// Makes tables that the other scripts can use from the page's JSON.

const unpacked = (texts) => (texts?.places ? texts.places.map((at) => texts.distinct[at]) : texts);
const columnOf = (table, id) => table.columns.find((column) => column.id === id);
const allRows = (table) => Array.from({ length: table.size }, (_, row) => row);
const wholeSize = (table) => table.size + table.overBudget + table.overLimit;
const isCut = (table) => table.size < wholeSize(table);
const isEmpty = (table) => !wholeSize(table) && !table.properties.length;

function unpackColumns(table) {
  for (const column of table.columns) {
    [column.values, column.texts] = [unpacked(column.values), unpacked(column.texts)];
  }
}

function prepareTable(table, position) {
  unpackColumns(table);
  table.id = `table-${position + 1}`;
  table.origin = columnOf(table, table.origin);
  table.runs = [...new Set(table.origin?.texts)];
  // A column with a role annotates a chart.
  table.shown = table.columns.filter((column) => !column.role && (column !== table.origin || table.runs.length > 1));
  // A number that only refers to the parent says little beside the link to it.
  const refers = (column) => column.type === "number" && Boolean(table.parent?.by.includes(column.id));
  table.shown.sort((a, b) => refers(a) - refers(b));
  table.naming = namingColumn(table);
}

// The column that best tells the rows apart.
function namingColumn(table) {
  const filled = table.shown.filter((column) => !column.blank && column !== table.origin);
  const texts = filled.filter((column) => column.type === "string" && !column.prose);
  const variety = (column) => new Set(column.values.slice(0, 1000)).size;
  const isJson = (column) => column.values.slice(0, 1000).every((text) => !text || /^[[{]/.test(text));
  const telling = texts.filter((column) => !isJson(column) && variety(column) > Math.min(table.size - 1, 1));
  return (
    texts.find((column) => table.charts.some((chart) => chart.x === column.id)) ??
    texts.find((column) => column.id === "name") ??
    telling.sort((a, b) => variety(b) - variety(a))[0] ??
    filled[0]
  );
}

// Why a search may miss what the input has.
function missingRows(table) {
  const reasons = [
    table.overBudget && `${counted(table.overBudget, "row")} left out for room`,
    table.overLimit && `${counted(table.overLimit, "row")} left out by --limit`,
  ];
  return reasons.filter(Boolean).join(" and ");
}
