// The totals that columns declare. No other number is added up.

// Exact for whole numbers, however large. Null if no row has a finite value.
function total(column, rows) {
  const values = [];
  for (const row of rows) if (isFiniteValue(column.values[row])) values.push(column.values[row]);
  if (!values.length) return null;
  if (column.total === "min") return values.reduce((a, b) => (numberKey(b) < numberKey(a) ? b : a));
  if (column.total === "max") return values.reduce((a, b) => (numberKey(b) > numberKey(a) ? b : a));
  const sum = values.reduce((sum, value) => sum + Number(value), 0);
  if (column.total === "mean") return sum / values.length;
  const isSmall = values.reduce((size, value) => size + Math.abs(value), 0) < Number.MAX_SAFE_INTEGER;
  if (isSmall || !values.every((value) => typeof value === "string" || Number.isSafeInteger(value))) return sum;
  return String(values.reduce((sum, value) => sum + BigInt(value), 0n));
}

// A line for each run that has several rows, if the runs are few, and one for them all.
function showTotals(foot, table, columns, kept) {
  foot.replaceChildren();
  if (!kept.length || table.size < 2 || !columns.some((column) => column.total)) return;
  const all = allRows(table), wholes = new Map(groupsOf(all, table.origin)), runs = groupsOf(kept, table.origin);
  const line = (rows, whole, of, severalRuns) => {
    const label = `Total of ${counted(rows.length, "row")}${of && ` of ${of}`}${isCut(table) ? " on this page" : ""}`;
    const labelled = [table.naming, ...columns].find((column) => column && !column.total);
    const row = add(foot, "tr");
    row.ariaLabel = label;
    if (table.links.length) add(row, "td");
    for (const column of columns) {
      const cell = add(row, "td", column === labelled ? label : "", column.classes);
      // Each run's shares are of a whole of its own.
      const ofOtherWholes = severalRuns && column.total === "sum" && ladderOf(column.unit) === SHARES;
      if (column.total && !ofOtherWholes) showTotal(cell, column, rows, isCut(table) ? rows : whole);
    }
  };
  if (table.runs.length > 1 && runs.length <= MOST_RUNS) {
    for (const [run, rows] of runs.filter(([run]) => wholes.get(run).length > 1)) line(rows, wholes.get(run), run, false);
  }
  if (runs.length > 1) line(kept, all, counted(runs.length, "file"), true);
  else if (table.runs.length < 2) line(kept, all, "", false);
}

function showTotal(cell, column, rows, whole) {
  const value = total(column, rows);
  if (value === null) return;
  cell.textContent = display(value, column.unit);
  cell.title = value;
  const share = column.total === "sum" && rows.length < whole.length ? value / total(column, whole) : NaN;
  add(cell, "small", column.total + (share >= 0 && share <= 1 ? `, ${display(share, "fraction")} of all` : ""));
  const passed = rows.filter((row) => column.values[row] !== null && !isFiniteValue(column.values[row]));
  if (passed.length) add(cell, "small", `without ${count(passed.length)} not finite`);
}
