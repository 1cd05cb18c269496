// Builds the page from its JSON.

const LONG_PROPERTY = 50;
const part = (selector) => document.querySelector(selector);
const head = JSON.parse(part("#head").textContent);
const tables = JSON.parse(part("#data").textContent);
const redraws = [];

function showTable(table) {
  const section = part("main").appendChild(fromTemplate("section")), find = (selector) => section.querySelector(selector);
  section.id = table.id;
  find("h2").textContent = table.name;
  find(".size").textContent = sizeText(table) + (table.only ? `, from ${table.only}` : "");
  addProse(find(".doc"), table.doc);
  for (const [name, value] of table.properties) {
    const text = display(value), item = add(find("dl"), "div", "", text.length > LONG_PROPERTY ? "long" : "");
    add(item, "dt", name);
    add(item, "dd", text);
  }
  if (!table.shown.length || !wholeSize(table)) return find(".rows").remove();

  const drawers = (head.drawsCharts ? table.charts : []).map((chart) => addChart(find(".charts"), table, chart));
  let drawn;
  const redraw = () => window.Plotly && drawers.forEach((draw) => setTimeout(() => draw(drawn)));
  redraws.push(redraw);
  table.refresh = addControls(find(".rows"), table, (kept) => {
    drawn = kept;
    redraw();
  });
  table.refresh();
}

tables.forEach(prepareTable);
linkTables(tables);
showHead(head);
showContents(part("nav"), tables);
tables.filter((table) => !isEmpty(table)).forEach(showTable);

const redrawAll = () => redraws.forEach((redraw) => redraw());
const refit = debounced(() => {
  offerLongText(document);
  redrawAll();
});
let pageWidth = innerWidth;
addEventListener("DOMContentLoaded", redrawAll);
matchMedia("(prefers-color-scheme: dark)").onchange = redrawAll;
addEventListener("resize", () => {
  // A phone's toolbars change the height while it scrolls.
  if (innerWidth !== pageWidth) refit();
  pageWidth = innerWidth;
});
