format: 1
tool: ported
doc: A spec of format 1, with a layout of format 2.
input: fleet.Day
tables:
  trips:
    rows: for trip in msg.trips
    columns:
      delay: trip.delay
      driver: trip.driver
      fuel: trip.vehicle.fuel
      by_driver: '{trip.driver: trip.delay}'
  crews:
    use: crew_table(msg.trips)
