layouts:
  crew_table:
    args: {trips: "list[fleet.Trip]"}
    rows: for trip in trips
    columns:
      driver: trip.driver
      autopilot: trip.autopilot
functions:
  euros:
    args: {cents: float}
    value: cents / 100
