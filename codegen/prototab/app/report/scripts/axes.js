// A chart's axes: the unit that their numbers are in, and their titles.

// A column's label without the unit at its end, as the axis may be in another.
function quantityOf({ label, unit }) {
  return (unit && label.replace(/(\s*[([](in )?([pnuµm]?s|bytes|B|%)[)\]]|[_ ]([pnuµm]?s|bytes))$/i, "")) || label;
}

function sharedLadder(columns) {
  const ladder = ladderOf(columns[0].unit);
  return columns.every(({ unit }) => ladderOf(unit) === ladder) ? ladder : undefined;
}

// The axis's `title`, and the `size` of its unit in a column's own. The unit suits the largest value.
function axisScale(columns, rows) {
  const ladder = sharedLadder(columns), [first] = columns;
  const largestOf = (column) => rows.reduce((most, row) => Math.max(most, Math.abs(numberAt(column, row))), 0);
  if (!ladder) {
    const huge = columns.some((column) => column.type === "number" && largestOf(column) >= 1e9);
    return { size: () => 1, title: columns.map(({ heading }) => heading).join(", "), huge };
  }
  // A label such as `ms_per_step` or `seconds` names its unit, and so holds the axis to it.
  const names = new RegExp(`(^|[^a-z])(${first.unit}|(milli|micro|nano|pico)?seconds)([^a-z]|$)`, "i");
  const held = columns.length === 1 && ladder !== SHARES && names.test(quantityOf(first));
  const filled = columns.filter(largestOf);
  const at = held ? ladder.units.indexOf(first.unit) : Math.max(...(filled.length ? filled : [first]).map((column) => unitPlace(largestOf(column), column.unit)));
  const quantity = columns.length > 1 ? ladder.quantity : quantityOf(first);
  return { size: (column) => unitSize(column.unit, at), title: `${quantity} (${ladder.names[at]})` };
}

const axisTitle = (text, letters) => ({ text: asText(shortened(text, letters)), standoff: 10 });

function numberAxis({ title, huge }, log, length) {
  // A long title goes on in a second line, which starts with its unit.
  const letters = 2 * Math.floor(length / 14), [, quantity, unit] = title.match(/^(.*?)( \([^()]*\))?$/s);
  const lines = title.length > letters && unit ? [quantity, unit] : [title];
  return {
    title: { text: lines.map((line) => asText(shortened(line, letters))).join("<br>"), standoff: 10 },
    automargin: true,
    // A prefix such as k would read as part of the unit.
    exponentformat: huge ? "power" : "none",
    separatethousands: true,
    gridcolor: themed("--line"),
    zerolinecolor: themed("--soft"),
    ...(log && { type: "log", minorloglabels: "complete", nticks: 6 }),
  };
}

function nameAxis(title, names, sideways, width) {
  const step = sideways ? 1 : Math.ceil(names.length / Math.min(width / 40, 20));
  const letters = sideways ? 2 * Math.min(Math.floor(width / 36), 28) : 20;
  const tickvals = names.map((_, place) => place).filter((place) => place % step === 0);
  const ticktext = tickvals.map((place) => asText(shortened(names[place], letters)));
  const direction = sideways && { autorange: "reversed", ticklabelstandoff: 6 };
  return { title: axisTitle(title, 40), tickvals, ticktext, automargin: true, zeroline: false, showgrid: false, ...direction };
}
