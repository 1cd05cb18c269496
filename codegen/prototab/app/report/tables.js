// A table's rows, with their controls.

const PAGE_ROWS = 25;
// So few columns leave room to show all text whole.
const FEW_COLUMNS = 2;

// `state` is what the reader chose. All that is shown follows from it, and `changed` hears of it.
function showRows(section, table, state, changed) {
  const find = (selector) => section.querySelector(selector);
  // A column with a role annotates a chart.
  const columns = table.columns.filter((column) => !column.role);
  const named = (id) => columns.find((column) => column.id === id);
  const wordy = columns.filter((column) => column.id !== table.origin).length <= FEW_COLUMNS;
  const all = Array.from({ length: table.size }, (_, row) => row);
  let kept, rows, timer;
  for (const column of columns) {
    const whole = column.type === "string" && (column.prose || wordy);
    column.classes = [column.type, whole && "prose", column === table.naming && !wordy && "naming"].filter(Boolean).join(" ");
  }

  function filter() {
    kept = filtered(all, named(state.within) ? [named(state.within)] : columns, state.query);
    showTotals(find("tfoot"), table, columns, state.query.trim() ? kept : [], all);
    sort();
  }

  function sort() {
    rows = named(state.order) ? sorted(kept, named(state.order), state.descending) : kept;
    find("thead tr").childNodes.forEach((header, at) => {
      header.ariaSort = columns[at].id !== state.order ? null : state.descending ? "descending" : "ascending";
    });
    turnPage();
  }

  function turnPage() {
    if (state.first >= rows.length) state.first = 0;
    const page = rows.slice(state.first, state.first + PAGE_ROWS);
    find("tbody").replaceChildren();
    for (const row of page) showRow(find("tbody"), columns, row, table.origin);
    offerLongText(find("tbody"));
    const range = `${count(state.first + 1)}–${count(state.first + page.length)} of ${count(rows.length)}`;
    const whole = table.size + table.overBudget + table.overLimit;
    const rest = rows.length < whole ? ` (${count(whole)} in all)` : "";
    find("output").textContent = (page.length ? `Rows ${range}` : "No rows") + rest;
    find(".previous").disabled = state.first === 0;
    find(".next").disabled = state.first + PAGE_ROWS >= rows.length;
    changed(kept);
  }

  function choose(choices, then) {
    Object.assign(state, { first: 0 }, choices);
    then();
  }

  for (const column of columns) {
    const header = add(find("thead tr"), "th", "", column.classes);
    header.style.minWidth = `${Math.ceil(column.label.length / 2)}ch`;
    add(header, "button", column.label).title = column.id;
    header.onclick = () => {
      const descending = state.order === column.id ? !state.descending : column.type === "number";
      choose({ order: column.id, descending }, sort);
    };
    add(find("select"), "option", `in ${column.label}`).value = column.id;
  }
  find("input").value = state.query;
  find("select").value = named(state.within)?.id ?? "";
  find("input").oninput = find("select").onchange = () => {
    clearTimeout(timer);
    timer = setTimeout(() => choose({ query: find("input").value, within: find("select").value }, filter), 150);
  };
  find(".previous").onclick = () => choose({ first: state.first - PAGE_ROWS }, turnPage);
  find(".next").onclick = () => choose({ first: state.first + PAGE_ROWS }, turnPage);
  find(".previous").hidden = find(".next").hidden = table.size <= PAGE_ROWS;
  find(".filter").hidden = table.size < 2 && !state.query;
  find("table").classList.toggle("wordy", wordy);
  filter();
}

function showRow(body, columns, row, origin) {
  const line = add(body, "tr");
  line.ondblclick = ({ target }) => target.matches("button") || toggleRow(line);
  for (const column of columns) {
    const cell = add(line, "td", "", column.classes), text = cellText(column, row);
    if (column.type === "string") add(add(cell, "div", "", "text"), "span", text);
    else cell.textContent = text;
    if (column.type === "number" || column.id === origin) cell.title = column.values[row] ?? "";
  }
}

// Gives each cell whose text is cut a button that opens its row.
function offerLongText(parent) {
  const texts = [...parent.querySelectorAll("tbody .text span:last-child")];
  for (const text of texts.filter((text) => text.scrollWidth > text.clientWidth)) {
    const button = add(text.parentNode, "button", "", "more");
    button.ariaLabel = "Show the whole text";
    button.ariaExpanded = false;
    button.onclick = () => toggleRow(text.closest("tr"));
    text.title = text.textContent;
  }
}

function toggleRow(line) {
  const open = line.classList.toggle("open");
  for (const button of line.querySelectorAll(".more")) button.ariaExpanded = open;
}

// A line of sums for each run, each sum with its share of that run's whole.
function showTotals(foot, table, columns, kept, all) {
  foot.replaceChildren();
  if (!kept.length || !columns.some(isSummed)) return;
  const origin = table.runs.length > 1 && table.runs.length <= MOST_RUNS && columns.find(({ id }) => id === table.origin);
  const wholes = new Map(groupsOf(all, origin));
  const labelled = [table.naming, ...columns].find((column) => !isSummed(column));
  const partial = table.overBudget || table.overLimit;
  for (const [run, rows] of groupsOf(kept, origin)) {
    const line = add(foot, "tr");
    const label = `Total of ${counted(rows.length, "row")}${run && ` of ${run}`}${partial ? " on this page" : ""}`;
    line.ariaLabel = label;
    for (const column of columns) {
      const cell = add(line, "td", column === labelled ? label : "", column.classes);
      const sum = isSummed(column) ? total(column, rows) : null;
      if (sum === null) continue;
      cell.textContent = display(sum, column.unit);
      cell.title = sum;
      const share = Number(sum) / Number(total(column, wholes.get(run)));
      if (!partial && share >= 0 && share <= 1) add(cell, "small", `${display(share, "fraction")} of all`);
    }
  }
}
