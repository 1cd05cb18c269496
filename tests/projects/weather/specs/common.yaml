layouts:
  sensor_table:
    args: {sensors: "list[weather.Sensor]"}
    rows: for sensor in sensors
    columns:
      model: {label: Model, value: sensor.model}
      drift: sensor.drift
    order_by: model

functions:
  fahrenheit:
    args: {celsius: float}
    value: celsius * 9 / 5 + 32
