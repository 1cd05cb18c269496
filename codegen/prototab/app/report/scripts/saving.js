// Saves rows as the CSV that `convert` writes: every column, with exact values.

function csvField(value, isText) {
  let text = String(value ?? "");
  // A spreadsheet would run such text as a formula.
  if (isText && /^[-=+@\t\r]/.test(text) && !/^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i.test(text)) text = `'${text}`;
  return /[",\r\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

function saveRows(table, rows) {
  // Readers skip a blank line.
  const line = (fields) => `${fields.join(",") || '""'}\r\n`;
  const lines = [
    line(table.columns.map((column) => csvField(column.heading, true))),
    ...rows.map((row) => line(table.columns.map((column) => csvField(column.values[row], column.type === "string")))),
  ];
  const link = document.createElement("a");
  link.href = URL.createObjectURL(new Blob(lines, { type: "text/csv" }));
  link.download = `${table.name}${isCut(table) ? ".partial" : ""}.csv`;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000);
}
