// Builds the page from its JSON. Text from the data is only ever set as text.
"use strict";

const PAGE_ROWS = 25;
const LONG_TEXT = 50;
const collator = new Intl.Collator("en", { numeric: true });
const decimals = new Intl.NumberFormat("en", { maximumFractionDigits: 3 });
const digits = new Intl.NumberFormat("en", { maximumSignificantDigits: 4 });
const count = (number) => number.toLocaleString("en");

function add(parent, tag, text = "", className = "") {
  const child = parent.appendChild(document.createElement(tag));
  child.textContent = text;
  if (className) child.className = className;
  return child;
}

function display(value) {
  // Whole numbers are often ids, so they get no separators.
  if (typeof value !== "number" || Number.isInteger(value)) return String(value ?? "");
  const size = Math.abs(value);
  if (size < 1e-6) return value.toExponential(3);
  return (size < 1 ? digits : decimals).format(value).replaceAll(",", "");
}

const cellText = (column, row) => column.texts?.[row] ?? display(column.values[row]);

// For each row, a number or BigInt that sorts as its cell does; null if it is empty.
function sortKeys(column) {
  if (column.type === "number") {
    return column.values.map((value) => (typeof value === "string" ? BigInt(value) : value));
  }
  const distinct = [...new Set(column.values)].filter((value) => value !== null);
  distinct.sort(column.type === "string" ? collator.compare : undefined);
  const ranks = new Map(distinct.map((value, rank) => [value, rank]));
  return column.values.map((value) => ranks.get(value) ?? null);
}

function sorted(rows, column, descending) {
  const keys = (column.keys ??= sortKeys(column));
  const sign = descending ? -1 : 1;
  const present = rows.filter((row) => keys[row] !== null);
  present.sort((a, b) => (keys[a] < keys[b] ? -sign : keys[a] > keys[b] ? sign : 0));
  return present.concat(rows.filter((row) => keys[row] === null));
}

// The rows in which every word of the query stands in some cell.
function filtered(rows, columns, query) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const holds = (column, row, word) => {
    // Spelling out numbers is slow, and only digits could match them.
    if (column.type === "number" && !column.texts && /[^\d.e+-]/.test(word)) return false;
    column.searched ??= column.values.map((value, at) =>
      String(column.texts?.[at] ?? value ?? "").toLowerCase(),
    );
    return column.searched[row].includes(word);
  };
  return rows.filter((row) => words.every((word) => columns.some((c) => holds(c, row, word))));
}

function showRow(body, columns, row, origin) {
  const line = add(body, "tr");
  line.ondblclick = () => line.classList.toggle("open");
  for (const column of columns) {
    const text = cellText(column, row);
    // The names of files differ at their end.
    const cut = column.id === origin && text.length > LONG_TEXT;
    const cell = add(line, "td", cut ? `…${text.slice(-LONG_TEXT)}` : text, column.type);
    cell.classList.toggle("long", text.length > LONG_TEXT);
    if (text.length > LONG_TEXT) cell.title = text;
    else if (column.type === "number") cell.title = column.values[row] ?? "";
  }
}

function showRows(section, table, redrawCharts) {
  const find = (selector) => section.querySelector(selector);
  // A column with a role annotates a chart.
  const columns = table.columns.filter((column) => !column.role);
  const all = Array.from({ length: table.size }, (_, row) => row);
  let matching = all, rows = all, order = null, first = 0, timer;

  function show(start) {
    first = start;
    const page = rows.slice(first, first + PAGE_ROWS);
    find("tbody").replaceChildren();
    for (const row of page) showRow(find("tbody"), columns, row, table.origin);
    const range = `${count(first + 1)}–${count(first + page.length)} of ${count(rows.length)}`;
    const whole = table.size + table.leftOut;
    const rest = rows.length < whole ? ` (${count(whole)} in all)` : "";
    find("output").textContent = (page.length ? `Rows ${range}` : "No rows") + rest;
    find(".previous").disabled = first === 0;
    find(".next").disabled = first + PAGE_ROWS >= rows.length;
  }

  function arrange() {
    rows = order ? sorted(matching, order.column, order.descending) : matching;
    show(0);
  }

  for (const column of columns) {
    const header = add(find("thead tr"), "th", "", column.type);
    header.style.minWidth = `${Math.ceil(column.label.length / 2)}ch`;
    add(header, "button", column.label).title = column.id;
    header.onclick = () => {
      const descending = order?.column === column ? !order.descending : column.type === "number";
      order = { column, descending };
      find("[aria-sort]")?.removeAttribute("aria-sort");
      header.setAttribute("aria-sort", descending ? "descending" : "ascending");
      arrange();
    };
  }
  find("input").oninput = () => {
    clearTimeout(timer);
    timer = setTimeout(() => {
      matching = filtered(all, columns, find("input").value);
      arrange();
      redrawCharts(matching);
    }, 150);
  };
  find(".previous").onclick = () => show(first - PAGE_ROWS);
  find(".next").onclick = () => show(first + PAGE_ROWS);
  find(".previous").hidden = find(".next").hidden = table.size <= PAGE_ROWS;
  find("input").hidden = table.size < 2;
  show(0);
  // The tables are on the screen before any chart is drawn.
  setTimeout(() => redrawCharts(all));
}

function showTable(table, id) {
  const section = document.getElementById("section").content.firstElementChild.cloneNode(true);
  document.querySelector("main").append(section);
  section.id = id;
  section.querySelector("h2").textContent = table.name;
  section.querySelector(".doc").textContent = table.doc;
  for (const [name, value] of table.properties) {
    const text = display(value);
    if (!text) continue;
    const item = add(section.querySelector("dl"), "div", "", text.length > LONG_TEXT ? "long" : "");
    add(item, "dt", name);
    add(item, "dd", text);
  }
  if (!table.columns.length) return section.querySelector(".rows").remove();
  const charts = window.Plotly && table.size ? table.charts : [];
  const drawers = charts.map((chart) => addChart(section.querySelector(".charts"), table, chart));
  showRows(section, table, (rows) => drawers.forEach((draw) => draw(rows)));
}

const tables = JSON.parse(document.getElementById("data").textContent);
if (!tables.length) add(document.querySelector("main"), "p", "This input gives no tables.");
tables.forEach((table, position) => {
  const id = `table-${position + 1}`;
  if (tables.length > 1) add(document.querySelector("nav"), "a", table.name).href = `#${id}`;
  showTable(table, id);
});
