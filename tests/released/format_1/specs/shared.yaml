layouts:
  note_table:
    args: {notes: "list[fleet.Note]"}
    rows: for note in notes
    columns:
      text: note.text
functions:
  euros:
    args: {cents: int}
    value: cents / 100
  first:
    doc: A later built-in function of this name must not take its place.
    args: {text: str}
    value: text[:1]
