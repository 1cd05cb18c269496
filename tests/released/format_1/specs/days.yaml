format: 1
tool: days
formerly: [daily]
doc: What the fleet did in a day.
input: fleet.Day
inside: [fleet.Archive.day]
files: ["*.day.pb"]
meta: {owner: dispatch}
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
      took: {value: trip.took, formatted: {text: "{trip.took:.0f} s"}}
      delay: trip.delay
      fallback: coalesce(trip.delay, -1)
      late: late
      load: trip.load
      full: trip.load >= 0.95
      ticket: trip.ticket
      price: {value: euros(trip.cents), when: msg.priced}
      mixed: trip.delay if late else 0.5
      square: trip.id * trip.id
      stops: join(trip.stops, "-")
      crew: which(trip.crew)
      driver: initials(trip.driver)
      plate: trip.vehicle.plate
      fuel: trip.vehicle.fuel
      doors: trip.vehicle.doors
      seats: msg.seats[trip.route]
      tip: {html: "<b>{trip.route}</b>", role: tooltip}
    properties:
      depot: msg.depot
  routes:
    rows: for route, trips in by_route
    columns:
      route: route
      share: len(trips) / len(msg.trips)
      states:
        each: for state in {trip.state for trip in msg.trips}
        id: "in_{state}"
        label: "{state}"
        value: len([trip for trip in trips if trip.state == state])
    order_by: share desc, route
    limit: 5
    chart: {kind: bar, x: route, y: [share], limit: 3}
  per_route:
    each: for route, trips in by_route
    key: route
    tables:
      ids:
        rows: for trip in trips
        columns: {id: trip.id}
  notes:
    use: note_table(unpack(msg.notes, Note))
    rename: {text: {id: note, label: Note}}
  unpriced:
    when: not msg.priced
    placeholder: true
    columns: {trips: len(msg.trips)}
trace:
  processes:
    rows: for pid, (route, trips) in enumerate(by_route, 1)
    pid: pid
    name: route
    threads:
      tid: 1
      name: {text: Trips}
      events:
        rows: for trip in trips if trip.left_at is not None and trip.took is not None
        name: {text: "Trip {trip.id}"}
        start: trip.left_at.seconds * 1_000_000
        duration: trip.took * 1_000_000
        args: {state: trip.state}
