// The top of the page: the verdict, what went wrong, the conclusions, and what the page holds.

const FILES_AT_A_GLANCE = 6;
const NOTES_AT_A_GLANCE = 8;
const LEVELS = { error: "Error", warning: "Warning", note: "Note" };

function showHead({ verdict, notes, conclusions, files }) {
  if (verdict) {
    const box = add(part(".notes"), "div", "", `note verdict ${verdict.passed ? "passed" : "error"}`);
    add(box, "strong", verdict.summary);
    for (const reason of verdict.reasons) add(box, "p", reason);
  }
  notes.forEach(([level, place, text], at) => {
    if (at === NOTES_AT_A_GLANCE) add(add(part(".notes"), "details"), "summary", `${count(notes.length - at)} more`);
    const line = add(part(".notes details") ?? part(".notes"), "p", "", `note ${level}`);
    add(line, "strong", `${LEVELS[level]}: `);
    if (place) line.append(`${place}: `);
    addProse(line, text);
  });
  for (const [run, text] of conclusions) {
    const line = add(part(".conclusions"), "p");
    if (run) add(line, "strong", `${run}: `);
    line.append(text);
  }
  showFiles(part(".files"), files);
}

function showFiles(box, files) {
  files.forEach(([name, path], at) => {
    if (at === FILES_AT_A_GLANCE) add(add(box, "details"), "summary", `${count(files.length - at)} more`);
    const line = add(box.querySelector("details") ?? box, "p");
    add(line, "strong", name);
    if (path !== name) line.append(` ${path}`);
  });
}

function showContents(box, tables) {
  const filled = tables.filter((table) => !isEmpty(table)), empty = tables.filter(isEmpty), listed = new Set();
  const below = grouped(filled, (table) => table.parent);

  function list(parent, some) {
    const items = add(parent, "ul");
    for (const table of some) {
      if (listed.has(table)) continue;
      listed.add(table);
      const item = add(items, "li"), line = add(item, "p");
      add(line, "a", table.name).href = `#${table.id}`;
      add(line, "span", sizeText(table), "size");
      addProse(add(line, "span", "", "doc"), table.doc);
      list(item, below.get(table) ?? []);
    }
  }

  const isRoot = (table) => !filled.includes(table.parent) || table.parent === table;
  // Tables that are each other's parents have no root.
  list(box, [...filled.filter(isRoot), ...filled]);
  box.hidden = tables.length === 1 && !empty.length;
  if (!tables.length) add(box, "p", "This input gives no tables.");
  if (empty.length) {
    const fold = add(box, "details");
    add(fold, "summary", counted(empty.length, "empty table"));
    for (const table of empty) addProse(add(add(fold, "p", table.name), "span", "", "doc"), table.doc);
  }
}

function sizeText(table) {
  return counted(wholeSize(table), "row") + (isCut(table) ? `, ${count(table.size)} on this page` : "");
}
