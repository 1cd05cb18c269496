// A table's headings and cells.

// So few columns leave room to show all text whole.
const FEW_COLUMNS = 2;
const SHORT_HEADING = 14;

function prepareGrid(box, table) {
  const wordy = table.shown.filter((column) => column !== table.origin && !column.blank).length <= FEW_COLUMNS;
  for (const column of table.shown) {
    const whole = column.type === "string" && (column.prose || wordy);
    const naming = column === table.naming && !wordy;
    column.classes = [column.type, whole && "prose", naming && "naming"].filter(Boolean).join(" ");
  }
  box.querySelector("table").classList.toggle("wordy", wordy);
  box.addEventListener("focusin", ({ target }) => uncover(box, target));
}

// The browser takes what lies under the fixed column to be in view.
function uncover(box, focused) {
  const cell = focused.closest("th, td"), fixed = cell?.parentNode.querySelector(".naming");
  if (!fixed || fixed === cell || !focused.matches(":focus-visible")) return;
  const frame = box.getBoundingClientRect(), own = focused.getBoundingClientRect(), after = cell.cellIndex > fixed.cellIndex;
  const short = frame.left + (after ? fixed.offsetWidth : 0) + 4 - own.left;
  const over = own.right + 4 - (frame.right - (after ? 0 : fixed.offsetWidth));
  box.scrollLeft += short > 0 ? -short : Math.min(Math.max(over, 0), -short);
}

function showHeadings(line, table, columns) {
  line.replaceChildren();
  if (table.links.length) add(line, "th", "Go to", "links");
  for (const column of columns) {
    const header = add(line, "th", "", column.classes), box = add(header, "div");
    header.dataset.id = column.id;
    const sorter = addButton(box, "", "sort", () => {
      const { order, descending } = choicesOf(table);
      chooseIn(table, { order: column.id, descending: order === column.id ? !descending : column.type === "number" });
    });
    // A long heading may take a second line, also after an underscore or a dot.
    for (const piece of column.label.split(/(?<=[_.])(?=[^_.]{3})/)) sorter.append(piece, document.createElement("wbr"));
    sorter.style.setProperty("--half", `${Math.ceil(0.6 * column.label.length)}ch`);
    sorter.classList.toggle("short", column.label.length <= SHORT_HEADING);
    sorter.title = column.id;
    sorter.ariaLabel = column.label;
    if (table.size < 2) continue;
    const opener = addButton(box, "", "opener", () =>
      openPanel(opener, table, column, choicesOf(table), (changes) => chooseIn(table, changes)),
    );
    opener.ariaLabel = opener.title = `Filter and spread of ${column.label}`;
    opener.ariaHasPopup = "dialog";
  }
}

function markHeadings(line, { order, descending, filters }) {
  for (const header of line.querySelectorAll("[data-id]")) {
    header.ariaSort = header.dataset.id !== order ? null : descending ? "descending" : "ascending";
    header.classList.toggle("filtered", filters.some(({ id }) => id === header.dataset.id));
  }
}

function showCells(body, table, columns, rows) {
  body.replaceChildren();
  for (const row of rows) {
    const line = add(body, "tr");
    line.ondblclick = ({ target }) => target.closest("button") || toggleRow(line);
    if (table.links.length) showLinks(add(add(line, "td", "", "links"), "div"), table, row);
    for (const column of columns) {
      const cell = add(line, "td", "", column.classes), text = cellText(column, row);
      if (column.type === "string") add(add(cell, "div", "", "text"), "span", text);
      else cell.textContent = text;
      if (column.type === "number" || column === table.origin) cell.title = column.values[row] ?? "";
      if (column.signed && numberAt(column, row)) cell.classList.add(numberAt(column, row) > 0 ? "rise" : "fall");
    }
  }
  offerLongText(body);
}

// Gives each cell whose text is cut a button that opens its row.
function offerLongText(parent) {
  const texts = [...parent.querySelectorAll("tbody .text span:last-child")];
  for (const text of texts.filter((text) => text.scrollWidth > text.clientWidth)) {
    const button = addButton(text.parentNode, "", "more", () => toggleRow(text.closest("tr")));
    button.ariaLabel = "Show the whole text";
    button.ariaExpanded = false;
    text.title = text.textContent;
  }
}

function toggleRow(line) {
  const open = line.classList.toggle("open");
  for (const button of line.querySelectorAll(".more")) button.ariaExpanded = open;
}
