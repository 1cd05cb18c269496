tool: climate
formerly: [weather_report, daily-report]
doc: What a station has measured.
input: weather.Station
files: ["*.station.pb"]

let:
  mean_celsius: mean(reading.celsius for reading in msg.readings)

tables:
  readings:
    doc: One measurement.
    rows: for n, reading in enumerate(msg.readings, 1) if sensor != None
    let:
      anomaly: reading.celsius + offset - mean_celsius
      offset: msg.offsets.get(sensor.model, 0)
      sensor: msg.sensors[reading.sensor]
    columns:
      n: n
      at: {label: Time, value: reading.at}
      span: {label: Seconds, value: reading.span}
      celsius:
        value: reading.celsius
        formatted: {html: "<b>{reading.celsius:.1f}</b> by {sensor.model}"}
      anomaly: {value: anomaly, doc: Against the mean of all readings.}
      sky: reading.sky
      fall: which(reading.fall)
      altitude: {value: msg.altitude, when: msg.active}
    properties:
      name: msg.name
      mean: mean_celsius
      mast: {text: "{unpack(msg.mast, Mast).metres:.1f} m", when: has(msg.mast)}
    chart: {kind: line, x: at, y: celsius, by: sky}
  skies:
    rows: for sky, readings in groups((r.sky, r) for r in msg.readings)
    columns:
      sky: sky
      count: len(readings)
      warmest: fahrenheit(max(r.celsius for r in readings))
    order_by: warmest desc, sky
    limit: 3
  spare:
    use: sensor_table([msg.spare])
    when: has(msg.spare)
    placeholder: true
  fitted:
    use: sensor_table(unpack(msg.parts, Sensor))
    rename: {model: {id: part, label: Part}}
    properties:
      masts: len(unpack(msg.parts, Mast))
