// Builds the page from its JSON.

const LONG_PROPERTY = 50;
const part = (selector) => document.querySelector(selector);
const head = JSON.parse(part("#head").textContent);
const tables = JSON.parse(part("#data").textContent);
const unpacked = (texts) => (texts?.places ? texts.places.map((at) => texts.distinct[at]) : texts);
// What the reader chose in each table stays in the history, so that Back brings it back.
const states = new Map(Array.isArray(history.state) ? history.state : []);
const redraws = [];

function remember() {
  try {
    history.replaceState([...states], "");
  } catch {
    // A sandboxed frame may have no history of its own.
  }
}

function showHead({ runs, notes, failures, conclusions }) {
  const shortened = runs.filter(([path, name]) => path !== name);
  part(".runs").hidden = !shortened.length;
  for (const [path, name] of shortened) add(part(".runs ul"), "li", `${name}: ${path}`);
  if (failures.length) {
    const text = `Not in this report: ${counted(failures.length, "file")} that failed.`;
    const list = add(add(part(".notes"), "div", text, "note failures"), "ul");
    for (const [place, cause] of failures) add(list, "li", `${place}: ${cause}`);
  }
  for (const text of notes) add(part(".notes"), "p", text, "note");
  for (const [run, text] of conclusions) {
    const line = add(part(".conclusions"), "p");
    if (run) add(line, "strong", `${run}: `);
    line.append(text);
  }
}

function showTable(table, id) {
  for (const column of table.columns) {
    [column.values, column.texts] = [unpacked(column.values), unpacked(column.texts)];
  }
  table.naming = namingColumn(table);
  table.runs = [...new Set(table.columns.find((column) => column.id === table.origin)?.texts)];
  const section = part("#section").content.firstElementChild.cloneNode(true);
  part("main").append(section);
  section.id = id;
  section.querySelector("h2").textContent = table.name;
  section.querySelector(".doc").textContent = table.doc;
  for (const [name, value] of table.properties) {
    const text = display(value);
    if (!text) continue;
    const item = add(section.querySelector("dl"), "div", "", text.length > LONG_PROPERTY ? "long" : "");
    add(item, "dt", name);
    add(item, "dd", text);
  }
  if (!table.naming) return section.querySelector(".rows").remove();

  const charts = head.drawsCharts && table.size + table.overLimit ? table.charts : [];
  const drawers = charts.map((chart) => addChart(section.querySelector(".charts"), table, chart));
  let drawn;
  const redraw = () => window.Plotly && drawers.forEach((draw) => setTimeout(() => draw(drawn)));
  redraws.push(redraw);
  const state = { query: "", within: "", order: null, descending: false, first: 0, ...states.get(table.name) };
  states.set(table.name, state);
  showRows(section, table, state, (kept) => {
    if (drawn) remember();
    if (kept !== drawn) redraw();
    drawn = kept;
  });
}

showHead(head);
if (!tables.length) add(part("main"), "p", "This input gives no tables.");
tables.forEach((table, position) => {
  const id = `table-${position + 1}`;
  if (tables.length > 1) add(part("nav"), "a", table.name).href = `#${id}`;
  showTable(table, id);
});

const redrawAll = () => redraws.forEach((redraw) => redraw());
let [pageWidth, resizeTimer] = [innerWidth];
addEventListener("DOMContentLoaded", redrawAll);
addEventListener("popstate", remember);
matchMedia("(prefers-color-scheme: dark)").onchange = redrawAll;
addEventListener("resize", () => {
  // A phone's toolbars change the height while it scrolls.
  if (innerWidth === pageWidth) return;
  pageWidth = innerWidth;
  clearTimeout(resizeTimer);
  resizeTimer = setTimeout(() => {
    offerLongText(document);
    redrawAll();
  }, 200);
});
