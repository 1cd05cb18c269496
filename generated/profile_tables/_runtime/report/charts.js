// Draws the charts of the specs with Plotly, from the rows that pass a table's filter.
"use strict";

const MOST_NAMED_BARS = 50;
const MOST_BARS = 200;
const MOST_POINTS = 4000;
const MOST_SERIES = 30;
const COLOURS = ["#2563c9", "#e8833a", "#2e9e6b", "#d1495b", "#8a63c7",
                 "#8c6d52", "#e07bb5", "#77828f", "#bcb02c", "#2fb3c9"];

// Plotly takes some tags in any text as markup, and %{...} as a placeholder.
const asText = (value) =>
  String(value ?? "").replace(/[&<>%]/g, (letter) => `&#${letter.charCodeAt(0)};`);
const shortened = (text, most) =>
  text.length > most ? `${text.slice(0, most / 2 - 1)}…${text.slice(-most / 2)}` : text;
const numberAt = (column, row) => (column.values[row] === null ? null : Number(column.values[row]));

// Adds a figure, and returns the function that draws given rows in it.
function addChart(parent, table, chart) {
  const column = (id) => table.columns.find((candidate) => candidate.id === id);
  const parts = { x: column(chart.x), ys: chart.y.map(column), by: column(chart.by) };
  if (chart.kind === "scatter") parts.name = namingColumn(table);
  const figure = add(parent, "figure");
  const caption = add(figure, "figcaption", chart.title);
  const area = add(figure, "div");
  const note = add(figure, "small");
  const origin = column(table.origin);
  const files = origin ? [...new Set(origin.values)] : [];
  const choice = files.length > 1 ? add(caption, "select") : null;
  let latest = [];

  function draw(rows) {
    latest = rows;
    if (choice) rows = rows.filter((row) => origin.values[row] === files[choice.selectedIndex]);
    const { traces, layout, notes } = plot(chart, parts, rows.slice(0, chart.limit ?? undefined));
    note.textContent = notes.join(" ");
    area.hidden = !traces.length;
    if (area.hidden) return;
    area.style.height = `${layout.height}px`;
    Plotly.react(area, traces, layout, {
      responsive: true,
      displaylogo: false,
      modeBarButtons: [["toImage", "zoom2d", "pan2d", "resetScale2d"]],
    });
  }

  if (choice) {
    for (const file of files) add(choice, "option", file);
    choice.onchange = () => draw(latest);
  }
  return draw;
}

// The text column that best tells the rows apart.
function namingColumn(table) {
  const variety = (column) => new Set(column.values.slice(0, 1000)).size;
  const texts = table.columns.filter((column) => column.type === "string");
  return texts.sort((a, b) => variety(b) - variety(a))[0];
}

function plot(chart, { x, ys, by, name }, rows) {
  const notes = [];
  const onLogAxes = [...(chart.log_x ? [x] : []), ...(chart.log_y ? ys : [])];
  const onLog = (row) => (column) => !onLogAxes.includes(column) || numberAt(column, row) > 0;
  rows = rows.filter((row) => ys.some((y) => y.values[row] !== null));
  const drawable = rows.filter((row) => onLog(row)(x) && ys.some(onLog(row)));
  if (drawable.length < rows.length) {
    notes.push(`Rows that a log axis cannot show: ${count(rows.length - drawable.length)}.`);
    rows = drawable;
  }
  const bars = chart.kind.endsWith("bar");
  const named = x.type === "string" || x.type === "boolean";
  // Names read best down the side; a numbered sequence, such as steps, along the bottom.
  const stem = (row) => cellText(x, row).replace(/[\d.]+$/, "");
  const sideways = bars && named && (rows.length < 2 || new Set(rows.map(stem)).size > 1);
  if (sideways && rows.length > MOST_NAMED_BARS) {
    notes.push(`The first ${MOST_NAMED_BARS} of ${count(rows.length)} rows are drawn.`);
    rows = rows.slice(0, MOST_NAMED_BARS);
  }
  const { places, names } = named ? categories(x, by, rows, bars) : {};
  const placeOf = (row) =>
    named ? places.get(row) : x.type === "number" ? numberAt(x, row) : x.values[row];
  if (!named && (!bars || rows.length > MOST_BARS)) {
    rows = rows.filter((row) => placeOf(row) !== null);
    rows.sort((a, b) => (placeOf(a) < placeOf(b) ? -1 : placeOf(a) > placeOf(b) ? 1 : 0));
  }
  const dense = bars && rows.length > MOST_BARS;
  let groups = groupsOf(rows, by);
  if (groups.length > MOST_SERIES) {
    notes.push(`The first ${MOST_SERIES} of ${count(groups.length)} series are drawn.`);
    groups = groups.slice(0, MOST_SERIES);
  }
  if (rows.length > MOST_POINTS) {
    const share = Math.floor(MOST_POINTS / groups.length);
    groups = groups.map(([group, own]) => [group, thinned(chart, own, ys, share)]);
    const kept = groups.reduce((sum, [, own]) => sum + own.length, 0);
    notes.push(`${count(kept)} of ${count(rows.length)} rows are drawn, with the extremes kept.`);
  }
  const traces = groups.flatMap(([group, own]) =>
    ys.map((y) => {
      const label = by ? (ys.length > 1 ? `${group}: ${y.label}` : group) : y.label;
      const [along, across] = [own.map(placeOf), own.map((row) => numberAt(y, row))];
      return {
        ...style(chart, dense, own.length),
        ...(sideways ? { x: across, y: along, orientation: "h" } : { x: along, y: across }),
        name: asText(shortened(label, 60)),
        hoverinfo: "text",
        hovertext: own.map((row) => hover([name, by, x, y], row)),
      };
    }),
  );
  const xAxis = named ? nameAxis(names, sideways) : axis(x.label, chart.log_x);
  if (named && !sideways) xAxis.title = { text: asText(x.label) };
  const yAxis = axis(ys.length === 1 ? ys[0].label : "", chart.log_y);
  const stacked = chart.kind === "stacked_bar";
  const layout = {
    xaxis: sideways ? yAxis : xAxis,
    yaxis: sideways ? xAxis : yAxis,
    height: sideways ? 90 + 20 * Math.max(names.length, 4) * (stacked ? 1 : ys.length) : 340,
    barmode: stacked || (by && ys.length === 1) ? "relative" : "group",
    showlegend: Boolean(by) || ys.length > 1,
    colorway: COLOURS,
    font: { family: "system-ui, sans-serif", size: 12 },
    margin: { t: 24, r: 16, b: 40, l: 50 },
  };
  return { traces, layout, notes };
}

function style(chart, dense, points) {
  if (chart.kind === "scatter") return { mode: "markers", marker: { size: 8, opacity: 0.75 } };
  // A line of one point would not show.
  if (chart.kind === "line") return { mode: points > 50 ? "lines" : "lines+markers" };
  if (!dense) return { type: "bar" };
  // Bars this thin would be slow to draw, and look like an area anyway.
  const filling = chart.kind === "stacked_bar" ? { stackgroup: "all" } : { fill: "tozeroy" };
  return { mode: "lines", line: { width: 0, shape: "hvh" }, ...filling };
}

function axis(label, log) {
  const title = { text: asText(label) };
  const scale = log && { type: "log", minorloglabels: "complete", nticks: 6 };
  return { title, automargin: true, exponentformat: "SI", ...scale };
}

function nameAxis(names, sideways) {
  const step = sideways ? 1 : Math.ceil(names.length / 20);
  const tickvals = names.map((_, place) => place).filter((place) => place % step === 0);
  const ticktext = tickvals.map((place) => asText(shortened(names[place], sideways ? 56 : 20)));
  const direction = sideways && { autorange: "reversed", ticklabelstandoff: 6 };
  return { tickvals, ticktext, automargin: true, zeroline: false, showgrid: false, ...direction };
}

// Gives names places along an axis. With `apart`, a name that repeats in a series gets another.
function categories(column, by, rows, apart) {
  const places = new Map(), known = new Map(), repeats = new Map(), names = [];
  for (const row of rows) {
    const name = cellText(column, row);
    const inSeries = JSON.stringify([name, by?.values[row]]);
    repeats.set(inSeries, apart ? (repeats.get(inSeries) ?? 0) + 1 : 1);
    const key = `${repeats.get(inSeries)} ${name}`;
    if (!known.has(key)) known.set(key, names.push(name) - 1);
    places.set(row, known.get(key));
  }
  return { places, names };
}

function groupsOf(rows, by) {
  const groups = new Map();
  for (const row of rows) {
    const name = by ? cellText(by, row) || "(none)" : "";
    if (!groups.has(name)) groups.set(name, []);
    groups.get(name).push(row);
  }
  return [...groups];
}

// About `most` of the rows: the lowest and highest of each stretch, so that peaks stay.
function thinned(chart, rows, ys, most) {
  if (rows.length <= most) return rows;
  const heights = ys.map((y) => (row) => numberAt(y, row) ?? 0);
  const total = (row) => heights.reduce((sum, height) => sum + height(row), 0);
  const measures = chart.kind === "stacked_bar" ? [total] : heights;
  const stretch = Math.ceil((2 * measures.length * rows.length) / most);
  const kept = new Set([rows[0], rows.at(-1)]);
  for (let start = 0; start < rows.length; start += stretch) {
    const part = rows.slice(start, start + stretch);
    for (const measure of measures) {
      kept.add(part.reduce((a, b) => (measure(b) < measure(a) ? b : a)));
      kept.add(part.reduce((a, b) => (measure(b) > measure(a) ? b : a)));
    }
  }
  return rows.filter((row) => kept.has(row));
}

function hover(columns, row) {
  const line = (column) => asText(`${column.label}: ${shortened(cellText(column, row), 120)}`);
  return [...new Set(columns)].filter(Boolean).map(line).join("<br>");
}
