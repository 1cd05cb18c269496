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
  const by = chart.compared ?? chart.by, bars = isBars(chart);
  const categories = categoriesOf(chart, rows);
  const placeOf = (row) =>
    categories?.places.get(row) ?? (x.type === "number" ? numberAt(x, row) / scales.x.size(x) : x.values[row]);
  const dense = bars && rows.length > MOST_BARS && !sideways;
  if (!categories && (!bars || dense)) rows = sorted(rows, x, false);
  const series = ys[0].signed && !by ? risesAndFalls(ys[0], rows) : seriesOf(chart, rows, by, view.notes);
  // Series that never meet need no room beside each other. Thinned ones no longer line up.
  const meet = bars && new Set(rows.map(placeOf)).size < rows.length;
  const apart = meet && (!stacksSeries(chart) || (dense && rows.length > MOST_POINTS));
  if (apart && chart.kind === "stacked_bar" && !chart.compared) {
    view.notes.push(`The series are not stacked, as ${stacksSeries(chart) ? "their rows are thinned" : "no sum of them is declared"}.`);
  }
  const stacked = bars && !apart && (chart.kind === "stacked_bar" || ys.length === 1);
  const traces = series.flatMap(([group, own, colour]) =>
    ys.map((y) => {
      const name = sharedLadder(ys) ? quantityOf(y) : y.heading;
      const label = !group ? name : ys.length > 1 ? `${group}: ${name}` : group;
      const along = own.map(placeOf);
      const across = own.map((row) => (numberAt(y, row) === null ? null : numberAt(y, row) / scales.y.size(y)));
      return {
        ...style(chart, dense, own.length, colour ?? view.colour(label), stacked),
        ...(sideways ? { x: across, y: along, orientation: "h" } : { x: along, y: across }),
        name: asText(shortened(label, width < NARROW ? 40 : 60)),
        hoverinfo: "text",
        hovertext: own.map((row) => hover(chart, y, row, width)),
      };
    }),
  );
  traces.push(...roofs.map((roof, at) => roofTrace(chart, roof, DASHES[at % DASHES.length], view)));

  const plotHeight = sideways ? 90 + (10 + 10 * (stacked ? 1 : traces.length)) * Math.max(categories.names.length, 4) : 340;
  const xAxis = categories ? nameAxis(categories.title, categories.names, sideways, width) : numberAxis(scales.x, chart.log_x, width - 60);
  if (bars) Object.assign(xAxis, { showgrid: false, zeroline: false });
  const yAxis = numberAxis(scales.y, chart.log_y, sideways ? width / 2 : plotHeight - 60);
  const showlegend = Boolean(by) || ys[0].signed || traces.length > 1;
  const above = showlegend && width < 1.5 * NARROW;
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

// A comparison's series, each with its colour.
function risesAndFalls(change, rows) {
  const [up, down] = ladderOf(change.unit) === TIMES ? ["Slower", "Faster"] : ["More", "Less"];
  return [
    [up, rows.filter((row) => numberAt(change, row) > 0), themed("--rise")],
    [down, rows.filter((row) => numberAt(change, row) <= 0), themed("--fall")],
  ].filter(([, own]) => own.length);
}

function legendHeight(traces, width) {
  const entry = 50 + 7 * Math.max(...traces.map((trace) => trace.name.length));
  return 20 + 20 * Math.ceil(traces.length / Math.max(Math.floor(width / entry), 1));
}

function style(chart, dense, points, color, stacked) {
  if (chart.kind === "scatter") {
    return { mode: "markers", marker: { color, size: points > 500 ? 4 : 8, opacity: 0.75 } };
  }
  // A line of one point would not show.
  if (chart.kind === "line") return { mode: points > 50 ? "lines" : "lines+markers", line: { color } };
  if (!dense) return { type: "bar", marker: { color } };
  // Bars this thin would be slow to draw, and look like an area anyway.
  const filling = stacked ? { stackgroup: "all" } : { fill: "tozeroy" };
  return { mode: "lines", line: { color, width: 0, shape: "hvh" }, ...filling };
}

function roofTrace({ x: across, ys: [up] }, [label, cornerX, cornerY], dash, { scales, reach }) {
  const xs = [reach[0], cornerX, reach[1]];
  return {
    x: xs.map((x) => x / scales.x.size(across)),
    y: xs.map((x) => (cornerY * Math.min(x / cornerX, 1)) / scales.y.size(up)),
    mode: "lines",
    line: { color: themed("--soft"), width: 1.5, dash },
    name: asText(label),
    hoverinfo: "text",
    hovertext: ["", asText(`${label}: ${display(cornerY)} from ${display(cornerX)}`), ""],
  };
}

// Gives names places along an axis. Numbers and times have their own, unless two bars would share one.
function categoriesOf(chart, rows) {
  const { x, by, compared, top, ys } = chart;
  const keys = isBars(chart) ? barPlaces(chart, rows) : new Map(rows.map((row) => [row, x.values[row]]));
  const isRepeat = (row) => typeof keys.get(row) === "string";
  if (!isNamed(x) && !(isBars(chart) && rows.some(isRepeat))) return null;
  // The series are then the runs, so `by` moves into the name.
  const naming = compared && by && groupsOf(rows, by).length > 1 ? [x, by] : [x];
  const rank = (row) => (chart.ranks ? -chart.ranks.get(keys.get(row)) : heightOf(ys)(row));
  const places = new Map(), known = new Map(), names = [];
  for (const row of top ? largest(rows, rank) : rows) {
    const name = naming.map((column) => cellText(column, row)).join(" · ");
    if (!known.has(keys.get(row))) known.set(keys.get(row), names.push(name) - 1);
    places.set(row, known.get(keys.get(row)));
  }
  return { places, names, title: naming.map(({ label }) => label).join(" · ") };
}

function hover({ naming, compared, by, x, merges }, y, row, width) {
  const letters = 2 * Math.min(Math.floor(width / 18), 60);
  const columns = [...new Set([naming, compared, by, x, y])].filter(Boolean);
  const lines = columns.map((column) => `${quantityOf(column)}: ${cellText(column, row)}`);
  if (merges?.[row] > 1) lines.push(`(the ${y.total} of ${count(merges[row])} rows)`);
  return lines.map((line) => asText(shortened(line, letters))).join("<br>");
}
