tool: network
doc: Many stations, side by side.
input: list[weather.Station]

tables:
  stations:
    each: for station in msg if station.active
    key: station.name
    tables:
      visits:
        rows: for visit in station.visits
        columns: {visit: visit}
  tagged:
    rows: for tag, _ in groups((tag, 0) for station in msg for tag in station.tags)
    columns:
      tag: tag
      stations:
        each: for station in msg
        id: "s{station.serial}"
        label: "{station.name}"
        value: tag in station.tags

trace:
  display_unit: ns
  metadata: {stations: len(msg)}
  processes:
    rows: for station in msg
    pid: station.serial
    name: station.name
    threads:
      rows: for id, sensor in station.sensors.items()
      tid: id
      name: sensor.model
      sort_index: -id
    events:
      rows: for reading in station.readings
      tid: reading.sensor
      name: reading.sky
      start: reading.at.seconds * 1_000_000
      duration: reading.span * 1e6
      args: {celsius: reading.celsius, at: reading.at}
    counters:
      name: {text: Offsets}
      start: 0
      args: station.offsets
