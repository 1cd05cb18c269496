// What the reader chose in each table. It stays in the history, so that Back and reload bring it back.

const NO_CHOICES = { query: "", filters: [], order: null, descending: false, first: 0, showsBlank: false };
// `tables` has the choices by name. A step along a link adds where it `came` from, and the link `left` by.
let choices = history.state?.tables ? history.state : { tables: [] };

function choicesOf(table) {
  const state = { ...NO_CHOICES, ...new Map(choices.tables).get(table.name) };
  // The file may have been written anew since, with other columns.
  return { ...state, filters: state.filters.filter(({ id }) => columnOf(table, id)) };
}

function remember(changes, how = "replaceState") {
  choices = { ...choices, ...changes };
  try {
    history[how](choices, "");
  } catch {
    choices.came = null; // A sandboxed frame may have no history to go back in.
  }
}

function chooseIn(table, changes) {
  remember({ tables: [...new Map(choices.tables).set(table.name, { ...choicesOf(table), first: 0, ...changes })] });
  table.refresh();
}

function goTo(table, filters, from, link) {
  remember({ left: link });
  remember({ left: null, came: { from: from.name, to: table.name } }, "pushState");
  chooseIn(table, { query: "", filters });
  for (const other of tables) other.refresh?.();
  const rows = document.querySelector(`#${table.id} .rows`);
  (table.charts.length ? rows : rows.parentNode).scrollIntoView();
  rows.focus({ preventScroll: true });
}

addEventListener("popstate", ({ state }) => {
  // A jump to a heading starts an entry with no state.
  if (state?.tables) choices = state;
  else remember({ left: null, came: null });
  for (const table of tables) table.refresh?.();
  const link = choices.left && document.getElementById(choices.left);
  link?.closest("tr").classList.add("left");
  link?.focus({ preventScroll: true });
});
