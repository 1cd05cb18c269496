tool: routes
input: list[fleet.Trip]
reader: read_routes
tables:
  routes:
    rows: for trip in msg
    columns:
      route: trip.route
