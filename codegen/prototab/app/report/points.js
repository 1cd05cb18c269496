// Which rows a chart draws. Each step that leaves some out says so in `notes`.

const MOST_NAMED_BARS = 50;
const MOST_BARS = 200;
const MOST_POINTS = 4000;
const MOST_SERIES = 30;
const MOST_RUNS = 8;

const isNamed = (column) => column.type === "string" || column.type === "boolean";
const heightOf = (ys) => (row) => ys.reduce((sum, y) => sum + (numberAt(y, row) ?? 0), 0);

// `chart` holds columns in place of their ids.
function drawable(chart, rows, notes) {
  const { x, ys } = chart;
  rows = rows.filter(
    (row) => ys.some((y) => y.values[row] !== null) && (isNamed(x) || x.values[row] !== null),
  );
  const positive = (row) => (column) => numberAt(column, row) > 0;
  const fitting = rows.filter(
    (row) =>
      (!chart.log_x || x.type !== "number" || positive(row)(x)) &&
      (!chart.log_y || ys.some(positive(row))),
  );
  if (fitting.length < rows.length) {
    notes.push(`Rows that a log axis cannot show: ${count(rows.length - fitting.length)}.`);
  }
  return fitting;
}

// Names read best down the side; a numbered sequence, such as steps, along the bottom.
function isSideways(chart, runs) {
  if (!chart.kind.endsWith("bar") || !isNamed(chart.x)) return false;
  const stem = (row) => cellText(chart.x, row).replace(/[\d.]+$/, "");
  const isMixed = (rows) => rows.some((row, at) => at && stem(row) !== stem(rows[at - 1]));
  return Boolean(chart.top) || runs.every((rows) => rows.length < 2) || runs.some(isMixed);
}

// Applies the chart's `top` or `limit`, and ours on named bars, to the rows of each run.
function leading(chart, runs, sideways, notes) {
  const most = Math.min(chart.top ?? chart.limit ?? Infinity, sideways ? MOST_NAMED_BARS : Infinity);
  const height = heightOf(chart.ys);
  const longest = Math.max(0, ...runs.map((rows) => rows.length));
  if (longest > most) {
    const which = chart.top ? `The largest ${count(most)}` : `The first ${count(most)}`;
    const among = runs.length > 1 ? `up to ${count(longest)} rows a file` : `${count(longest)} rows`;
    notes.push(`${which} of ${among} are drawn.`);
  }
  if (!chart.top) return runs.map((rows) => rows.slice(0, most));
  const tops = runs.map((rows) => largest(rows, height, most));
  if (!sideways || runs.length < 2) return tops;
  // What is large in any run is drawn for all of them, so that they can be compared.
  const names = new Set(tops.flat().map((row) => chart.x.values[row]));
  const rivals = runs.map((rows) => largest(rows.filter((row) => names.has(chart.x.values[row])), height));
  const keys = new Map(rivals.flatMap((rows) => [...barKeys(rows, [chart.x, chart.by])]));
  const chosen = new Set();
  for (const row of largest(tops.flat(), height)) if (chosen.size < most) chosen.add(keys.get(row));
  return rivals.map((rows) => rows.filter((row) => chosen.has(keys.get(row))));
}

// The `most` highest rows, the highest first. Sorting bare numbers finds the cut-off quickly.
function largest(rows, height, most = Infinity) {
  const least = rows.length > most ? Float64Array.from(rows, height).sort().at(-most) : -Infinity;
  const high = rows.filter((row) => height(row) >= least);
  return high.sort((a, b) => height(b) - height(a)).slice(0, most);
}

// A key for each row: its cells in these columns, and how often those came before.
function barKeys(rows, columns) {
  const keys = new Map(), repeats = new Map();
  for (const row of rows) {
    const cells = JSON.stringify(columns.map((column) => column?.values[row]));
    repeats.set(cells, (repeats.get(cells) ?? 0) + 1);
    keys.set(row, `${repeats.get(cells)} ${cells}`);
  }
  return keys;
}

// The rows of each series, few enough to draw quickly.
function seriesOf(chart, rows, by, notes) {
  let groups = groupsOf(rows, by);
  if (groups.length > MOST_SERIES) {
    notes.push(`The first ${MOST_SERIES} of ${count(groups.length)} series are drawn.`);
    groups = groups.slice(0, MOST_SERIES);
  }
  const size = () => groups.reduce((sum, [, own]) => sum + own.length, 0);
  const before = size();
  if (before <= MOST_POINTS) return groups;
  const scatter = chart.kind === "scatter";
  const share = Math.floor(MOST_POINTS / groups.length);
  groups = groups.map(([name, own]) => [
    name,
    scatter ? sampled(chart, own, before / MOST_POINTS) : thinned(chart, own, share),
  ]);
  const how = scatter ? "an even sample, with the extremes" : "with the peaks and troughs kept";
  notes.push(`${count(size())} of ${count(before)} rows are drawn, ${how}.`);
  return groups;
}

const extremes = (rows, measure) => [
  rows.reduce((a, b) => (measure(b) < measure(a) ? b : a)),
  rows.reduce((a, b) => (measure(b) > measure(a) ? b : a)),
];

// One row of each stretch. Its place in the stretch varies, as data may repeat in step with it.
function sampled(chart, rows, stretch) {
  const kept = new Set([rows[0], rows.at(-1), ...chart.ys.flatMap((y) => extremes(rows, heightOf([y])))]);
  for (let start = 0, chance = 1; start < rows.length; start += stretch) {
    chance = (chance * 48271) % 2147483647;
    kept.add(rows[Math.floor(start + (stretch * chance) / 2147483647)]);
  }
  return rows.filter((row) => kept.has(row));
}

// About `most` of the rows: the lowest and highest of each stretch.
function thinned(chart, rows, most) {
  if (rows.length <= most) return rows;
  const measures = (chart.kind === "stacked_bar" ? [chart.ys] : chart.ys.map((y) => [y])).map(heightOf);
  const stretch = Math.ceil((2 * measures.length * rows.length) / most);
  const kept = new Set([rows[0], rows.at(-1)]);
  for (let start = 0; start < rows.length; start += stretch) {
    const part = rows.slice(start, start + stretch);
    for (const measure of measures) for (const row of extremes(part, measure)) kept.add(row);
  }
  return rows.filter((row) => kept.has(row));
}
