// What makes one bar, and which bars are drawn. Rows are added up only by their column's `total`.

const MOST_NAMED_BARS = 50;

const isBars = (chart) => chart.kind.endsWith("bar");
const addsRowsUp = (chart) => isBars(chart) && chart.ys.every((y) => y.total);

// Names read best down the side; a numbered sequence, such as steps, along the bottom.
function isSideways(chart, runs) {
  if (!isBars(chart) || !isNamed(chart.x)) return false;
  const stem = (row) => cellText(chart.x, row).replace(/[\d.]+$/, "");
  const isMixed = (rows) => rows.some((row, at) => at && stem(row) !== stem(rows[at - 1]));
  return Boolean(chart.top) || runs.every((rows) => rows.length < 2) || runs.some(isMixed);
}

// Gives rows the same number if they agree in these few columns. Long names would be slow to join.
function numbering(...columns) {
  const coded = columns.filter(Boolean).map((column) => {
    const codes = new Map();
    return (column.codes ??= column.values.map((value) => codes.get(value) ?? codes.set(value, codes.size).size - 1));
  });
  return (row) => coded.reduce((number, codes) => number * codes.length + codes[row], 0);
}

// The chart over new rows, one for each run, name and series. `merges` has how many went into each.
function merged(chart, rows) {
  if (chart.merges || !addsRowsUp(chart)) return [chart, rows];
  const groups = [...grouped(rows, numbering(chart.origin, chart.x, chart.by)).values()];
  if (groups.length === rows.length) return [chart, rows];
  const anew = (column, values, texts) => ({ ...column, values, texts, keys: null, codes: null });
  const firsts = (cells) => cells && groups.map(([row]) => cells[row]);
  const [origin, x, by] = [chart.origin, chart.x, chart.by].map((own) => own && anew(own, firsts(own.values), firsts(own.texts)));
  const ys = chart.ys.map((y) => anew(y, groups.map((own) => (own.length > 1 ? total(y, own) : y.values[own[0]]))));
  return [{ ...chart, origin, x, by, ys, merges: groups.map((own) => own.length) }, groups.map((_, row) => row)];
}

// Whether the series of one name lie end to end, and not side by side.
function stacksSeries(chart) {
  const isSum = chart.ys.every((y) => y.total === "sum");
  return Boolean(chart.by) && !chart.compared && isSum && (chart.kind === "stacked_bar" || chart.ys.length === 1);
}

// For each row, a key of its place along the axis: a number, or text where a name repeats in a series.
function barPlaces(chart, rows) {
  const nameOf = numbering(chart.x, chart.compared && chart.by), barOf = numbering(chart.origin, chart.x, chart.by);
  const places = new Map(), repeats = new Map();
  for (const row of rows) {
    const repeat = repeats.get(barOf(row)) ?? 0;
    repeats.set(barOf(row), repeat + 1);
    places.set(row, repeat ? `${nameOf(row)} ${repeat}` : nameOf(row));
  }
  return places;
}

// Applies the chart's `top` or `limit`, and ours on named bars. What is large in any run is drawn for all.
function leadingBars(chart, runs, sideways, notes) {
  const most = Math.min(chart.top ?? chart.limit ?? Infinity, sideways ? MOST_NAMED_BARS : Infinity);
  const places = barPlaces(chart, runs.flat()), bars = runs.map((rows) => grouped(rows, (row) => places.get(row)));
  const all = chart.top ? new Set(places.values()).size : Math.max(0, ...bars.map(({ size }) => size));
  const among = chart.isWhole ? "" : ` of ${count(all)}`;
  if (all > most) notes.push(`The ${chart.top ? "largest" : "first"} ${count(most)}${among} bars are drawn.`);
  if (!chart.top) return bars.map((own) => [...own.values()].slice(0, most).flat());
  const height = heightOf(chart.ys), stacks = stacksSeries(chart), heights = new Map();
  for (const [place, rows] of bars.flatMap((own) => [...own])) {
    const whole = rows.map(height).reduce((a, b) => (stacks ? a + b : Math.max(a, b)));
    heights.set(place, Math.max(whole, heights.get(place) ?? -Infinity));
  }
  chart.ranks = new Map(largest([...heights.keys()], (place) => heights.get(place), most).map((place, rank) => [place, rank]));
  return bars.map((own) => [...chart.ranks.keys()].flatMap((place) => own.get(place) ?? []));
}
