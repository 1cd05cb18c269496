tool: days
formerly: [daily]
doc: What the fleet did in a day.
input: fleet.Day
inside: [fleet.Archive.day]
files: ["*.day.pb"]
let:
  by_route: groups((trip.route, trip) for trip in msg.trips)
tables:
  trips:
    doc: One trip.
    rows: for n, trip in enumerate(msg.trips, 1)
    let:
      late: trip.delay > 60
    columns:
      n: n
      id: {label: Trip, value: trip.id, doc: The planner's number.}
      state: trip.state
      left: trip.left_at
      took: {value: trip.took, unit: s, formatted: {text: "{trip.took:.0f} s"}}
      delay: trip.delay
      fallback: coalesce(trip.delay, -1)
      late: late
      load: {value: trip.load, unit: fraction}
      wide: float(trip.load)
      full: trip.load >= 0.95
      ticket: trip.ticket
      checksum: trip.checksum
      price: {value: euros(trip.cents), when: msg.priced}
      mixed: trip.delay if late else 0.5
      crew: which(trip.crew)
      driver: initials(trip.driver)
      fuel: trip.vehicle.fuel
      doors: trip.vehicle.doors
      tip: {html: "<b>{trip.route}</b>", role: tooltip}
    properties:
      depot: {value: msg.depot, show: first}
    compare: {by: [state], values: [delay]}
  nested:
    rows: for trip in msg.trips
    columns:
      stops: trip.stops
      axles: trip.axles
      seals: trip.seals
      pair: (trip.route, trip.delay)
      vehicle: trip.vehicle if has(trip.vehicle) else None
      text: json(trip.vehicle)
  vehicles:
    rows: for trip in msg.trips
    fields: trip.vehicle
  delays:
    hidden: true
    rows: for trip in msg.trips
    columns: {route: trip.route, delay: trip.delay}
  routes:
    rows: for route, trips in by_route
    columns:
      route: route
      mean_delay: mean(row.delay for row in tables.delays if row.route == route)
      states:
        each: for state in {trip.state for trip in msg.trips}
        id: "in_{state}"
        value: len([trip for trip in trips if trip.state == state])
    order_by: mean_delay desc, route
    chart: {kind: bar, x: route, y: [mean_delay], top: 3}
  per_route:
    each: for route, trips in by_route
    key: route
    tables:
      crews:
        use: crew_table(trips)
trace:
  processes:
    rows: for pid, (route, trips) in enumerate(by_route, 1)
    pid: pid
    name: route
    threads:
      tid: 1
      name: {text: Trips}
      events:
        rows: for trip in trips
        name: {text: "Trip {trip.id}"}
        start: trip.left_at.seconds * 1_000_000
        duration: trip.took * 1_000_000
        args: {delay: trip.delay}
