// The ways from a row to its parent and its children, as the tables declare them.

// Gives each table its `links`: each has the table that it leads `to`, and the columns that must agree.
function linkTables(tables) {
  for (const table of tables) table.links = [];
  for (const child of tables.filter((table) => table.parent)) {
    const { by, to } = child.parent, parent = (child.parent = tables[child.parent.table]);
    const below = by.map((id) => columnOf(child, id)), above = to.map((id) => columnOf(parent, id));
    // Keys count anew in each file.
    if (child.origin && parent.origin && new Set([...child.runs, ...parent.runs]).size > 1) {
      below.unshift(child.origin);
      above.unshift(parent.origin);
    }
    // With no key, a row's parent is the single row that its file gave.
    const isKeyed = by.length || parent.size <= Math.max(parent.runs.length, 1);
    if (isEmpty(child) || isEmpty(parent) || !isKeyed) continue;
    child.links.unshift({ to: parent, own: below, theirs: above, up: true });
    parent.links.push({ to: child, own: above, theirs: below });
  }
}

const keyOf = (columns, row) => JSON.stringify(columns.map((column) => column.values[row]));

function linkedRows(link, row) {
  if (link.own.some((column) => column.values[row] === null)) return [];
  link.index ??= grouped(allRows(link.to), (other) => keyOf(link.theirs, other));
  return link.index.get(keyOf(link.own, row)) ?? [];
}

// Where rows were left out, a link cannot know how many it leads to, or that there are none.
function showLinks(cell, table, row) {
  table.links.forEach((link, at) => {
    const rows = linkedRows(link, row), known = !isCut(link.to);
    if (!rows.length && known) return;
    const filters = link.theirs.map(({ id }, at) => ({ id, values: [link.own[at].values[row]] }));
    const name = link.to !== table ? link.to.name : link.up ? "parent" : "children";
    const button = addButton(cell, "", "link", () => goTo(link.to, filters, table, button.id));
    button.id = `${table.id}-row-${row}-link-${at}`;
    add(button, "span", `${link.up ? "↑" : "↓"} ${name}`, "name");
    // The parent's name is news unless it is the key.
    const { naming } = link.to, isNews = naming?.type === "string" && !link.theirs.includes(naming);
    const parent = link.up && rows.length === 1 && isNews && cellText(naming, rows[0]);
    if (parent) add(button, "span", parent, "parent").title = parent;
    else if (known && !link.up) add(button, "span", count(rows.length), "many");
  });
}
