# Layouts and functions for any tool.

layouts:
  diagnostics_table:
    doc: The profiler's remarks about this profile.
    args: {notes: tensorflow.profiler.Diagnostics}
    rows: >-
      for severity, messages in [("INFO", notes.info), ("WARNING", notes.warnings), ("ERROR", notes.errors)]
      for message in messages
    columns:
      severity: severity
      message: message

functions:
  byte_size:
    doc: A size in decimal units, such as `1.5 MB`.
    args: {count: int}
    let:
      size: float(count)
      units: '["Byte" if abs(count) == 1 else "Bytes", "KB", "MB", "GB", "TB", "PB", "EB"]'
      steps: sum(abs(size) >= limit for limit in [1e3, 1e6, 1e9, 1e12, 1e15, 1e18])
      scaled: 1000 * size / 1000 ** (steps + 1)
      unit: units[steps]
    value: f"{scaled} {unit}" if steps else f"{count} {unit}"
