// The controls around a table's rows. All that they show follows from the reader's choices.

const PAGE_ROWS = 25;

// Returns the function that brings the rows up to date. `filtered` hears when others pass the filters.
function addControls(box, table, filtered) {
  const find = (selector) => box.querySelector(selector), choose = (changes) => chooseIn(table, changes);
  const blank = table.shown.filter((column) => column.blank);
  let before = {}, columns, kept, rows;

  function refresh() {
    const state = choicesOf(table);
    const changed = (...names) => names.some((name) => JSON.stringify(state[name]) !== JSON.stringify(before[name]));
    const refiltered = changed("query", "filters"), reordered = refiltered || changed("order", "descending");
    if (changed("showsBlank")) {
      columns = table.shown.filter((column) => state.showsBlank || !column.blank);
      showHeadings(find("thead tr"), table, columns);
      find(".blank").textContent = `${state.showsBlank ? "Hide" : "Show"} ${counted(blank.length, "empty column")}`;
    }
    if (refiltered) {
      kept = passing(table, state.query, state.filters);
      find(".search").value = state.query;
      showFilters(find(".chips"), table, state);
      find(".missed").textContent = kept.length < table.size || !kept.length ? missedText(table, kept) : "";
      filtered(kept);
    }
    if (reordered) rows = columnOf(table, state.order) ? sorted(kept, columnOf(table, state.order), state.descending) : kept;
    if (refiltered || changed("showsBlank")) showTotals(find("tfoot"), table, columns, kept);
    if (reordered || changed("first", "showsBlank")) showPage(state.first < rows.length ? state.first : 0);
    markHeadings(find("thead tr"), state);
    find(".back").hidden = choices.came?.to !== table.name;
    find(".back").textContent = `← Back to ${choices.came?.from}`;
    before = state;
  }

  function showPage(first) {
    const shown = rows.slice(first, first + PAGE_ROWS), page = first / PAGE_ROWS + 1;
    const pages = Math.max(Math.ceil(rows.length / PAGE_ROWS), 1);
    showCells(find("tbody"), table, columns, shown);
    const range = `Rows ${count(first + 1)}–${count(first + shown.length)} of ${count(rows.length)}`;
    const rest = rows.length < wholeSize(table) ? ` (${count(wholeSize(table))} in all)` : "";
    find("output").textContent = (shown.length ? range : "No rows") + rest;
    find(".save").disabled = !rows.length;
    find(".pager").hidden = pages < 2;
    const turnTo = (wanted) => choose({ first: (Math.min(Math.max(wanted, 1), pages) - 1) * PAGE_ROWS });
    for (const [name, wanted] of Object.entries({ first: 1, previous: page - 1, next: page + 1, last: pages })) {
      // A button that is disabled outright would drop the focus.
      find(`.${name}`).ariaDisabled = wanted === page || wanted < 1 || wanted > pages;
      find(`.${name}`).onclick = () => turnTo(wanted);
    }
    const number = Object.assign(find(".page"), { value: page, max: pages });
    number.onchange = () => {
      const wanted = Math.round(number.value) || page;
      number.value = page;
      turnTo(wanted);
    };
    find(".pages").textContent = `of ${count(pages)}`;
  }

  prepareGrid(find(".scroll"), table);
  find(".search").hidden = table.size < 2 && !choicesOf(table).query;
  find(".search").oninput = debounced(() => choose({ query: find(".search").value }));
  find(".blank").hidden = !blank.length;
  find(".blank").title = blank.map((column) => column.label).join(", ");
  find(".blank").onclick = () => choose({ showsBlank: !before.showsBlank, first: before.first });
  find(".save").onclick = () => saveRows(table, rows);
  find(".back").onclick = () => history.back();
  return refresh;
}

function missedText(table, kept) {
  if (!isCut(table)) return "";
  return `${kept.length ? "More may match" : "No row on this page matches, but one may"} among the ${missingRows(table)}.`;
}

function showFilters(box, table, { filters }) {
  const keep = (rest) => {
    chooseIn(table, { filters: rest });
    box.closest(".rows").focus({ preventScroll: true });
  };
  box.replaceChildren();
  for (const filter of filters) {
    const text = filterText(columnOf(table, filter.id), filter);
    const chip = addButton(box, "", "chip", () => keep(filters.filter((other) => other !== filter)));
    add(chip, "span", text);
    chip.ariaLabel = chip.title = `Remove the filter ${text}`;
  }
  if (filters.length > 1) addButton(box, "Clear all", "quiet", () => keep([]));
}
