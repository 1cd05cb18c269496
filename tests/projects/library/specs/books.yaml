tool: books
input: library.Shelf
inside: [Room.shelf]
json: table

tables:
  books:
    rows: for book in msg.book
    columns:
      title: book.title
      pages: book.pages
      guessed: not has(book.pages)
      authors: join(book.authors, " & ")
      copies: sum(n for title, n in msg.copies.items() if title == book.title)
