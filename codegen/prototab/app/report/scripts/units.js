// Numbers with their units, by the rule of units.py, and the way back from what people type.

const TIMES = { quantity: "Time", units: ["ps", "ns", "us", "ms", "s"], names: ["ps", "ns", "µs", "ms", "s"], step: 1000 };
const SIZES = { quantity: "Size", units: ["bytes"], names: ["B", "KiB", "MiB", "GiB", "TiB", "PiB"], step: 1024 };
const SHARES = { quantity: "Share", units: ["percent", "fraction"], names: ["%"], step: 100 };

const ladderOf = (unit) => [TIMES, SIZES, SHARES].find(({ units }) => units.includes(unit));
// How many of a column's own unit make the one at this place of its ladder.
const unitSize = (unit, at) => ladderOf(unit).step ** (at - ladderOf(unit).units.indexOf(unit));

// The place on the ladder of the unit to show a value in.
function unitPlace(value, unit) {
  const { units, names, step } = ladderOf(unit), scaled = (at) => Math.abs(value) / unitSize(unit, at);
  let at = Math.min(units.indexOf(unit), names.length - 1);
  while (value && scaled(at) < 1 && at) at--;
  while (Math.round(scaled(at)) >= step && at + 1 < names.length) at++;
  return at;
}

function withUnit(value, unit) {
  const at = unitPlace(value, unit), scaled = value / unitSize(unit, at);
  const digits = Math.abs(scaled) >= 999.5 ? count(Math.round(scaled)) : Number(scaled.toPrecision(3));
  return `${digits}${ladderOf(unit) === SHARES ? "" : " "}${ladderOf(unit).names[at]}`;
}

// A typed number in the column's own unit, as a BigInt if it is too long for a float; or null.
function typedNumber(text, unit) {
  const bare = folded(text).replace(/,(?=\d{3}(\D|$))/g, "").trim();
  const [, digits, name] = bare.match(/^([-+]?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?)\s*(\D*)$/) ?? [];
  if (!digits) return null;
  if (!name) return /^[-+]?\d+$/.test(digits) && !Number.isSafeInteger(+digits) ? BigInt(digits) : +digits;
  const at = ladderOf(unit)?.names.map(folded).indexOf(name) ?? -1;
  // Rounding, as 7 times 0.01 is 0.07000000000000001.
  return at < 0 ? null : Number((digits * unitSize(unit, at)).toPrecision(15));
}
