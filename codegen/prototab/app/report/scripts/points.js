// Which rows a chart draws. Each step that leaves some out says so in `notes`.

const MOST_BARS = 200;
const MOST_POINTS = 4000;
const MOST_SERIES = 30;
const MOST_RUNS = 8;

const isNamed = (column) => column.type === "string" || column.type === "boolean";

function heightOf(ys) {
  const sizes = ys.map((y) => (sharedLadder(ys) ? unitSize(y.unit, 0) : 1));
  return (row) => ys.reduce((sum, y, at) => sum + (numberAt(y, row) ?? 0) / sizes[at], 0);
}

// `chart` holds columns in place of their ids.
function drawable({ x, ys }, rows, notes) {
  const present = rows.filter((row) => ys.some((y) => y.values[row] !== null) && (isNamed(x) || x.values[row] !== null));
  const finite = present.filter((row) => ys.some((y) => numberAt(y, row) !== null) && (x.type !== "number" || numberAt(x, row) !== null));
  if (finite.length < present.length) notes.push(`Not drawn: ${counted(present.length - finite.length, "row")} with NaN or an infinity.`);
  return finite;
}

// A log axis has no place for zero or less. The chart's `zeros` says what a `y` of zero means.
function fitting(chart, rows, run, notes) {
  const { x, ys, zeros } = chart, positive = (row) => (column) => numberAt(column, row) > 0;
  const fits = (row) => (!chart.log_x || x.type !== "number" || positive(row)(x)) && (!chart.log_y || ys.some(positive(row)));
  const isZero = (row) => zeros && ys.every((y) => !numberAt(y, row));
  for (const [explained, left] of grouped(rows.filter((row) => !fits(row)), (row) => Boolean(isZero(row)))) {
    const weight = chart.weight && { ...chart.weight, total: "sum" };
    const share = weight ? total(weight, left) / total(weight, rows) : NaN;
    const taking = share >= 0 ? `, with ${display(share, "fraction")} of the ${quantityOf(weight)}` : "";
    const why = (explained && zeros.note) || "A log axis cannot show zero or less.";
    notes.push(`Not drawn${run && ` for ${run}`}: ${count(left.length)} of ${counted(rows.length, "row")}${taking}. ${why}`);
  }
  return rows.filter(fits);
}

// Applies the `top` or `limit` of a line or a scatter to the rows of each run.
function leadingPoints(chart, runs, notes) {
  const most = chart.top ?? chart.limit ?? Infinity, longest = Math.max(0, ...runs.map((rows) => rows.length));
  if (longest > most) {
    const among = runs.length > 1 ? `up to ${count(longest)} rows a file` : `${count(longest)} rows`;
    notes.push(`The ${chart.top ? "largest" : "first"} ${count(most)} of ${among} are drawn.`);
  }
  return runs.map((rows) => (chart.top ? largest(rows, heightOf(chart.ys), most) : rows.slice(0, most)));
}

// The `most` highest rows, the highest first. Sorting bare numbers finds the cut-off quickly.
function largest(rows, height, most = Infinity) {
  const least = rows.length > most ? Float64Array.from(rows, height).sort().at(-most) : -Infinity;
  const high = rows.filter((row) => height(row) >= least);
  return high.sort((a, b) => height(b) - height(a)).slice(0, most);
}

// The rows of each series, few enough to draw quickly.
function seriesOf(chart, rows, by, notes) {
  let groups = groupsOf(rows, by);
  if (groups.length > MOST_SERIES && isBars(chart) && stacksSeries(chart)) {
    // A bar keeps its whole length.
    const rest = groups.splice(MOST_SERIES - 1);
    groups.push([`${count(rest.length)} others`, rest.flatMap(([, own]) => own)]);
  } else if (groups.length > MOST_SERIES) {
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
