tool: notes
formerly: [memos]
doc: A book's notes.
input: demo.Book
files: ["*.book.pb"]
tables:
  notes:
    rows: for note in msg.notes
    columns:
      class: {label: Class, value: note.text, role: tooltip, when: msg.title}
      stars: note.stars
    properties:
      title: msg.title
