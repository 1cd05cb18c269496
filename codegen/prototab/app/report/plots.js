// Turns rows into Plotly's traces and layout.

const COLOURS = ["#3b78dc", "#e8833a", "#2e9e6b", "#d1495b", "#8a63c7",
                 "#9c7a5b", "#e07bb5", "#77828f", "#bcb02c", "#2fb3c9"];
const DASHES = ["solid", "dash", "dot", "dashdot", "longdash"];
const NARROW = 600;

// Plotly takes some tags in any text as markup, and %{...} as a placeholder.
const asText = (value) =>
  String(value ?? "").replace(/[&<>%]/g, (letter) => `&#${letter.charCodeAt(0)};`);
const shortened = (text, most) =>
  text.length > most ? `${text.slice(0, most / 2 - 1)}…${text.slice(-most / 2)}` : text;
const themed = (name) => getComputedStyle(document.body).getPropertyValue(name);

// `view` holds what the panels of one figure share: `sideways`, `scales`, `colour` and `notes`.
function plot(chart, rows, roofs, width, view) {
  const { x, ys } = chart, { sideways, scales } = view;
  const by = chart.compared ?? chart.by, bars = chart.kind.endsWith("bar");
  const categories = isNamed(x) ? categoriesOf(chart, rows) : null;
  const placeOf = (row) =>
    categories?.places.get(row) ?? (x.type === "number" ? numberAt(x, row) / scales.x.size : x.values[row]);
  const dense = bars && rows.length > MOST_BARS && !sideways;
  if (!categories && (!bars || dense)) rows = sorted(rows, x, false);
  const traces = seriesOf(chart, rows, by, view.notes).flatMap(([group, own]) =>
    ys.map((y) => {
      const label = !by ? y.label : ys.length > 1 ? `${group}: ${y.label}` : group;
      const along = own.map(placeOf);
      const across = own.map((row) => (y.values[row] === null ? null : numberAt(y, row) / scales.y.size));
      return {
        ...style(chart, dense, own.length, view.colour(label)),
        ...(sideways ? { x: across, y: along, orientation: "h" } : { x: along, y: across }),
        name: asText(shortened(label, width < NARROW ? 40 : 60)),
        hoverinfo: "text",
        hovertext: own.map((row) => hover([chart.naming, chart.compared, chart.by, x, y], row, width)),
      };
    }),
  );
  const stacked = chart.kind === "stacked_bar" || Boolean(chart.by && !chart.compared && ys.length === 1);
  const barsInPlace = stacked ? 1 : traces.length;
  traces.push(...roofs.map((roof, at) => roofTrace(roof, DASHES[at % DASHES.length], view)));

  const xAxis = categories ? nameAxis(categories.names, sideways, width) : axis(x, chart.log_x, scales.x);
  if (categories && !sideways) xAxis.title = { text: asText(x.label) };
  const yAxis = axis(ys.length === 1 ? ys[0] : null, chart.log_y, scales.y);
  const showlegend = Boolean(by) || traces.length > 1;
  const above = showlegend && width < 1.5 * NARROW;
  const plotHeight = sideways ? 90 + (10 + 10 * barsInPlace) * Math.max(categories.names.length, 4) : 340;
  const layout = {
    xaxis: sideways ? yAxis : xAxis,
    yaxis: sideways ? xAxis : yAxis,
    height: plotHeight + (above ? legendHeight(traces, width) : 0),
    barmode: stacked ? "relative" : "group",
    showlegend,
    legend: {
      title: { text: by && !chart.compared ? asText(by.label) : "", side: "top" },
      traceorder: "normal",
      ...(above && { orientation: "h", xref: "container", x: 0, yref: "container", y: 1, yanchor: "top" }),
    },
    font: { family: "system-ui, sans-serif", size: 12, color: themed("--ink") },
    paper_bgcolor: themed("--paper"),
    plot_bgcolor: themed("--paper"),
    margin: { t: 24, r: 16, b: 40, l: 40 },
    // On a touch screen, dragging must scroll the page.
    dragmode: matchMedia("(pointer: coarse)").matches ? false : "zoom",
  };
  return { traces, layout };
}

function legendHeight(traces, width) {
  const entry = 50 + 7 * Math.max(...traces.map((trace) => trace.name.length));
  return 20 + 20 * Math.ceil(traces.length / Math.max(Math.floor(width / entry), 1));
}

function style(chart, dense, points, color) {
  if (chart.kind === "scatter") {
    return { mode: "markers", marker: { color, size: points > 500 ? 4 : 8, opacity: 0.75 } };
  }
  // A line of one point would not show.
  if (chart.kind === "line") return { mode: points > 50 ? "lines" : "lines+markers", line: { color } };
  if (!dense) return { type: "bar", marker: { color } };
  // Bars this thin would be slow to draw, and look like an area anyway.
  const filling = chart.kind === "stacked_bar" ? { stackgroup: "all" } : { fill: "tozeroy" };
  return { mode: "lines", line: { color, width: 0, shape: "hvh" }, ...filling };
}

function roofTrace([label, cornerX, cornerY], dash, { scales, reach }) {
  const xs = [reach[0], cornerX, reach[1]];
  return {
    x: xs.map((x) => x / scales.x.size),
    y: xs.map((x) => (cornerY * Math.min(x / cornerX, 1)) / scales.y.size),
    mode: "lines",
    line: { color: themed("--soft"), width: 1.5, dash },
    name: asText(label),
    hoverinfo: "text",
    hovertext: ["", asText(`${label}: ${display(cornerY)} from ${display(cornerX)}`), ""],
  };
}

function axis(column, log, { suffix }) {
  const label = column && (suffix ? column.label.replace(/_([pnum]?s|bytes)$/, "") : column.label);
  return {
    title: { text: asText(label), standoff: 10 },
    automargin: true,
    exponentformat: "SI",
    ticksuffix: suffix,
    gridcolor: themed("--line"),
    zerolinecolor: themed("--soft"),
    ...(log && { type: "log", minorloglabels: "complete", nticks: 6 }),
  };
}

function nameAxis(names, sideways, width) {
  const step = sideways ? 1 : Math.ceil(names.length / Math.min(width / 40, 20));
  const letters = sideways ? 2 * Math.min(Math.floor(width / 32), 28) : 20;
  const tickvals = names.map((_, place) => place).filter((place) => place % step === 0);
  const ticktext = tickvals.map((place) => asText(shortened(names[place], letters)));
  const direction = sideways && { autorange: "reversed", ticklabelstandoff: 6 };
  return { tickvals, ticktext, automargin: true, zeroline: false, showgrid: false, ...direction };
}

// Gives names places along an axis. Among bars, a name that repeats in a series gets another.
function categoriesOf({ kind, x, by, compared, top, ys }, rows) {
  // The series are then the runs, so `by` moves into the name.
  const naming = compared && by && groupsOf(rows, by).length > 1 ? [x, by] : [x];
  const keys = new Map(
    kind.endsWith("bar")
      ? groupsOf(rows, compared ?? by).flatMap(([, own]) => [...barKeys(own, naming)])
      : rows.map((row) => [row, x.values[row]]),
  );
  const places = new Map(), known = new Map(), names = [];
  for (const row of top ? largest(rows, heightOf(ys)) : rows) {
    const name = naming.map((column) => cellText(column, row)).join(" · ");
    if (!known.has(keys.get(row))) known.set(keys.get(row), names.push(name) - 1);
    places.set(row, known.get(keys.get(row)));
  }
  return { places, names };
}

function hover(columns, row, width) {
  const letters = 2 * Math.min(Math.floor(width / 18), 60);
  const line = (column) => asText(shortened(`${column.label}: ${cellText(column, row)}`, letters));
  return [...new Set(columns)].filter(Boolean).map(line).join("<br>");
}
