// A chart's figure: a panel, or one for each run, and a note of what is not drawn.

const PLOT_OPTIONS = {
  responsive: true,
  displaylogo: false,
  modeBarButtons: [["toImage", "zoom2d", "pan2d", "resetScale2d"]],
};

// Adds a figure, and returns the function that draws the rows that pass the filter in it.
function addChart(parent, table, declared) {
  const column = (id) => table.columns.find((candidate) => candidate.id === id);
  const chart = { ...declared, x: column(declared.x), ys: declared.y.map(column), by: column(declared.by) };
  if (chart.kind === "scatter") chart.naming = table.naming;
  const origin = column(table.origin), wanted = chart.where && new Set(chart.where);
  const figure = add(parent, "figure");
  add(figure, "figcaption", chart.title);
  const panels = add(figure, "div", "", "panels");
  const note = add(figure, "small");
  // A series keeps its colour, in every panel and whatever the filter; a run, in every table.
  const colours = new Map(head.runs.map(([, name], at) => [name, at]));
  let added = 0;
  const colour = (name) => {
    if (!colours.has(name)) colours.set(name, added++);
    return COLOURS[colours.get(name) % COLOURS.length];
  };

  return function draw(kept) {
    const notes = cutsOf(table, chart, kept);
    let runs = groupsOf(drawable(chart, wanted ? kept.filter((row) => wanted.has(row)) : kept, notes), origin);
    if (runs.length > MOST_RUNS) {
      notes.push(`The first ${MOST_RUNS} of ${count(runs.length)} files are drawn; the filter chooses others.`);
      runs = runs.slice(0, MOST_RUNS);
    }
    const sideways = isSideways(chart, runs.map(([, rows]) => rows));
    const parts = leading(chart, runs.map(([, rows]) => rows), sideways, notes).map((rows, at) => {
      const file = origin?.values[runs[at][1][0]] ?? "";
      return { name: runs[at][0], rows, roofs: new Map(chart.roofs).get(file) ?? [] };
    });
    if (!parts.length) notes.push("Nothing is left to draw.");
    if (chart.roofs.length && parts.some(({ roofs }) => !roofs.length)) {
      notes.push("The input does not give the roof's height, so none is drawn.");
    }
    for (const area of panels.querySelectorAll(".js-plotly-plot")) Plotly.purge(area);
    panels.replaceChildren();
    if (parts.length) drawPanels(panels, chart, parts, table.runs.length > 1 && origin, { sideways, colour, notes });
    note.textContent = [...new Set(notes)].join(" ");
  };
}

// What was taken from the table before the chart saw it.
function cutsOf(table, chart, kept) {
  const notes = [], filtering = kept.length < table.size;
  const whole = count(table.size + table.overBudget + table.overLimit);
  if (table.overLimit) {
    notes.push(`--limit kept ${count(table.size + table.overBudget)} of ${whole} rows; the chart has only those.`);
  }
  // The page holds the rows that `top` draws from the whole table.
  if (table.overBudget) {
    const exact = chart.top && !filtering ? ", with the largest among them" : "; the chart has only those";
    notes.push(`This page holds ${count(table.size)} of ${whole} rows${exact}.`);
  }
  if (filtering) notes.push(`The filter keeps ${count(kept.length)} of ${counted(table.size, "row")}.`);
  return notes;
}

// Runs share a panel where colour is free to tell them apart. Else theirs share their axes.
function drawPanels(panels, chart, parts, origin, view) {
  const rows = parts.flatMap((part) => part.rows);
  const together = chart.ys.length === 1 && !chart.roofs.length && (!chart.by || (chart.kind === "bar" && view.sideways));
  if (origin && together) {
    chart = { ...chart, compared: origin, kind: chart.kind.replace("stacked_", "") };
    parts = [{ rows, roofs: [] }];
  }
  view.scales = { x: axisScale([chart.x], rows), y: axisScale(chart.ys, rows) };
  if (chart.roofs.length) {
    const xs = [...extremes(rows, heightOf([chart.x])).map((row) => numberAt(chart.x, row)), ...parts.flatMap(({ roofs }) => roofs.map(([, x]) => x))];
    view.reach = [Math.max(Math.min(...xs) / 2, 0), Math.max(...xs) * (chart.log_x ? 4 : 1.2)];
  }
  const areas = parts.map(({ name }) => {
    const panel = add(panels, "div");
    if (origin && !together) add(panel, "h3", name);
    return add(panel, "div");
  });
  parts.forEach(({ rows, roofs }, at) => {
    const { traces, layout } = plot(chart, rows, roofs, areas[at].clientWidth, view);
    areas[at].style.height = `${layout.height}px`;
    Plotly.newPlot(areas[at], traces, layout, PLOT_OPTIONS);
  });
  if (areas.length < 2) return;
  const shared = [view.sideways ? "xaxis" : "yaxis", ...(chart.kind === "scatter" && chart.x.type === "number" ? ["xaxis"] : [])];
  for (const name of shared) {
    const ends = areas.flatMap((area) => area.layout[name].range);
    for (const area of areas) Plotly.relayout(area, { [`${name}.range`]: [Math.min(...ends), Math.max(...ends)] });
  }
}

// The unit that suits the largest value, as its `size` in the columns' own unit and its `suffix`.
function axisScale(columns, rows) {
  const { unit } = columns[0];
  if (!unit || columns.some((column) => column.unit !== unit)) return { size: 1, suffix: "" };
  const largest = rows.reduce(
    (most, row) => Math.max(most, ...columns.map((column) => Math.abs(numberAt(column, row)))),
    0,
  );
  return unitFor(largest, unit);
}
