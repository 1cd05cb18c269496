// A chart's figure: a panel, or one for each run and value of `per`, and a note of what is not drawn.

const MOST_SECTIONS = 12;
const PLOT_OPTIONS = {
  responsive: true,
  displaylogo: false,
  modeBarButtons: [["toImage", "zoom2d", "pan2d", "resetScale2d"]],
};

// The chart with a table's columns in place of their ids.
function withColumns(declared, table, origin) {
  const column = (id) => columnOf(table, id);
  const { x, y, by, zeros, kind } = declared, naming = kind === "scatter" ? table.naming : null;
  return { ...declared, x: column(x), ys: y.map(column), by: column(by), origin: column(origin?.id), weight: column(zeros?.share_of), naming };
}

// Adds a figure, and returns the function that draws the rows that pass the filters in it.
function addChart(parent, table, declared) {
  const wanted = declared.where && new Set(declared.where), { whole } = declared;
  if (whole) unpackColumns(whole);
  const figure = add(parent, "figure");
  add(figure, "figcaption", declared.title);
  const panels = add(figure, "div", "", "panels");
  const note = add(figure, "small");
  // A series keeps its colour, in every panel and whatever the filter; a run, in every table.
  const colours = new Map(head.files.map(([name], at) => [name, at]));
  let added = 0;
  const colour = (name) => {
    if (!colours.has(name)) colours.set(name, added++);
    return COLOURS[colours.get(name) % COLOURS.length];
  };

  return function draw(kept) {
    // For a table that is cut, `whole` has the largest bars as all of its rows make them.
    const isWhole = whole && kept.length === table.size;
    const source = isWhole
      ? { ...withColumns(declared, whole, table.origin), merges: whole.merges, isWhole }
      : withColumns(declared, table, table.origin);
    const notes = cutsOf(table, source, kept);
    const chosen = isWhole ? allRows(whole) : wanted ? kept.filter((row) => wanted.has(row)) : kept;
    const sections = sectionsOf(columnOf(table, declared.per), drawable(source, chosen, notes), notes)
      .map(([title, rows]) => ({ title, ...arranged(...merged(source, rows), table.runs.length > 1, notes) }))
      .filter(({ parts }) => parts.length);
    const parts = sections.flatMap((section) => section.parts);
    if (!parts.length) notes.push("Nothing is left to draw.");
    if (source.roofs.length && parts.some(({ roofs }) => !roofs.length)) {
      notes.push("The input does not give the roof's height, so none is drawn.");
    }
    for (const area of panels.querySelectorAll(".js-plotly-plot")) Plotly.purge(area);
    panels.replaceChildren();
    // A panel's width is known only once all are there.
    const areas = sections.map(({ title, parts }) => parts.map(({ name }) => addPanel(panels, [title, name])));
    sections.forEach(({ chart, parts, sideways }, at) => drawPanels(areas[at], chart, parts, { sideways, colour, notes }));
    note.textContent = [...new Set(notes)].join(" ");
  };
}

// What was taken from the table before the chart saw it.
function cutsOf(table, chart, kept) {
  const notes = [], filtering = kept.length < table.size, all = count(wholeSize(table));
  if (table.overLimit) {
    notes.push(`--limit kept ${count(table.size + table.overBudget)} of ${all} rows; the chart has only those.`);
  }
  if (table.overBudget) {
    // The page holds the rows that `top` draws from the whole table.
    const exact = chart.top && !filtering && !addsRowsUp(chart) ? ", with the largest among them" : "; the chart has only those";
    notes.push(`This page holds ${count(table.size)} of ${all} rows${chart.isWhole ? ", but the bars count the others too" : exact}.`);
  }
  if (filtering) notes.push(`The filter keeps ${count(kept.length)} of ${counted(table.size, "row")}.`);
  return notes;
}

// The rows for each value of the column `per`, or all as one.
function sectionsOf(per, rows, notes) {
  if (!per) return [["", rows]];
  const groups = groupsOf(rows, per);
  if (groups.length > MOST_SECTIONS) {
    notes.push(`The first ${MOST_SECTIONS} of ${count(groups.length)} values of ${per.label} are drawn; its filter chooses others.`);
  }
  return groups.slice(0, MOST_SECTIONS);
}

function addPanel(panels, names) {
  const panel = add(panels, "div"), name = names.filter(Boolean).join(", ");
  if (name) add(panel, "h3", name);
  return add(panel, "div");
}

// The rows of each panel. Runs share one where colour is free to tell them apart.
function arranged(declared, rows, severalRuns, notes) {
  const { origin, ys, by } = declared;
  let runs = groupsOf(rows, origin);
  if (runs.length > MOST_RUNS) {
    notes.push(`The first ${MOST_RUNS} of ${count(runs.length)} files are drawn; the filter of ${origin.label} chooses others.`);
  }
  runs = runs.slice(0, MOST_RUNS).map(([name, own]) => fitting(declared, own, severalRuns ? name : "", notes));
  const sideways = isSideways(declared, runs);
  const together = severalRuns && ys.length === 1 && !declared.roofs.length && (groupsOf(rows, by).length < 2 || (declared.kind === "bar" && sideways));
  const chart = { ...declared, compared: together ? origin : null };
  runs = isBars(chart) ? leadingBars(chart, runs, sideways, notes) : leadingPoints(chart, runs, notes);
  const parts = (together ? [runs.flat()] : runs).filter((own) => own.length).map((own) => ({
    name: severalRuns && !together ? cellText(origin, own[0]) : "",
    rows: own,
    roofs: new Map(chart.roofs).get(origin?.values[own[0]] ?? "") ?? [],
  }));
  return { chart, parts, sideways };
}

// The panels of several runs share their axes.
function drawPanels(areas, chart, parts, view) {
  const rows = parts.flatMap((part) => part.rows);
  view.scales = { x: axisScale([chart.x], rows), y: axisScale(chart.ys, rows) };
  if (chart.roofs.length) {
    const xs = [...extremes(rows, heightOf([chart.x])).map((row) => numberAt(chart.x, row)), ...parts.flatMap(({ roofs }) => roofs.map(([, x]) => x))];
    view.reach = [Math.max(Math.min(...xs) / 2, 0), Math.max(...xs) * (chart.log_x ? 4 : 1.2)];
  }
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
