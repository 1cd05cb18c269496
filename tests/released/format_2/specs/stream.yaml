format: 2
tool: stream
input: list[fleet.Trip]
json: table
tables:
  trips:
    rows: for trip in msg
    columns:
      id: trip.id
      delay: trip.delay
