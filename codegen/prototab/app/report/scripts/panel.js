// A column's panel: its spread among the rows that the other filters leave, and its own filter.

function openPanel(opener, table, column, state, choose) {
  const panel = fromTemplate("panel"), find = (selector) => panel.querySelector(selector);
  const others = state.filters.filter(({ id }) => id !== column.id);
  const filter = { id: column.id, ...state.filters.find(({ id }) => id === column.id) };
  const rows = passing(table, state.query, others), chosen = new Set(filter.values);
  const inputs = [...panel.querySelectorAll(".typed input")];

  function apply() {
    filter.values = chosen.size ? [...chosen] : undefined;
    const isSet = filter.values || inputs.some(({ name }) => filter[name]);
    choose({ filters: isSet ? [...others, { ...filter }] : others });
  }

  // Says whether the filter has changed. A bound that cannot be read is marked, and not used.
  function readInputs() {
    const before = JSON.stringify(filter);
    for (const input of inputs) {
      const text = input.value.trim();
      const invalid = Boolean(text) && input.name !== "match" && typedBound(column, text) === null;
      input.ariaInvalid = invalid;
      filter[input.name] = text && !invalid ? text : undefined;
    }
    return JSON.stringify(filter) !== before;
  }

  function listValues() {
    const tests = filterTests(column, { ...filter, values: undefined });
    const { listed, more } = commonest(column, rows.filter((row) => tests.every((test) => test(row))), chosen);
    find(".values").replaceChildren();
    for (const [value, own] of listed) {
      const line = add(find(".values"), "label"), box = add(line, "input");
      const text = cellText(column, own[0] ?? column.values.indexOf(value));
      add(line, text ? "span" : "em", text || (value === null ? "null" : "empty")).title = value ?? "";
      add(line, "small", count(own.length));
      line.style.setProperty("--share", `${(100 * own.length) / rows.length}%`);
      Object.assign(box, { type: "checkbox", checked: chosen.has(value) });
      box.onchange = () => {
        box.checked ? chosen.add(value) : chosen.delete(value);
        apply();
      };
    }
    if (more) add(find(".values"), "p", `${counted(more, "rarer value")}: type above to find one.`);
  }

  panel.ariaLabel = find("h3").textContent = column.label;
  find(".among").textContent = [
    rows.length < table.size && "Among the rows that the other filters leave.",
    isCut(table) && `Without the ${missingRows(table)}.`,
  ].filter(Boolean).join(" ");
  showSpread(find("dl"), find(".histogram"), column, rows);
  find(".match span").textContent = column.type === "number" ? "Equals" : "Contains";
  for (const bound of panel.querySelectorAll(".bound")) bound.hidden = !hasRange(column);
  find(".match").hidden = hasRange(column) && column.type !== "number";
  find(".hint").textContent = typingHint(column);
  for (const input of inputs) input.value = filter[input.name] ?? "";
  listValues();
  find(".typed").oninput = debounced(() => readInputs() && (listValues(), apply()));
  find(".clear").onclick = () => {
    for (const input of inputs) input.value = "";
    chosen.clear();
    readInputs();
    apply();
    panel.close();
  };
  find(".done").onclick = () => panel.close();
  // It closes once the event is over, or the event would go on to what lies behind.
  const closeIf = (test) => (event) => test(event) && setTimeout(() => panel.close());
  panel.addEventListener("keydown", closeIf(({ key, target }) => key === "Enter" && target.matches("input")));
  panel.addEventListener("mousedown", closeIf(({ target }) => target === panel));
  panel.onclose = () => {
    if (readInputs()) apply();
    panel.remove();
  };
  document.body.append(panel);
  panel.showModal();
  placeBeside(panel, opener);
}

function typingHint({ type, unit }) {
  if (type === "date" || type === "datetime") return "As in 2024-03-01 14:30, or only its start, as in 2024-03.";
  if (unit === "fraction") return "Write 5% or 0.05.";
  if (unit === "bytes") return "A bare number is in bytes. You may write a unit, as in 2 KiB.";
  return ladderOf(unit) === TIMES ? `A bare number is in ${unit.replace("u", "µ")}. You may write a unit, as in 2 s.` : "";
}

// To the right of its column if there is room, so that the cells stay in view.
function placeBeside(panel, opener) {
  const { right, top } = opener.getBoundingClientRect(), { width, height } = panel.getBoundingClientRect();
  panel.style.setProperty("--left", `${Math.max(Math.min(right + 8, innerWidth - width - 24), 8)}px`);
  panel.style.setProperty("--top", `${Math.max(Math.min(top, innerHeight - height - 8), 8)}px`);
}
