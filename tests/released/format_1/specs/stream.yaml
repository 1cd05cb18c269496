tool: stream
input: list[fleet.Trip]
json: table
let:
  tables: len(msg)
tables:
  trips:
    rows: for trip in msg
    columns:
      id: trip.id
      line: first(trip.route)
      of: tables
