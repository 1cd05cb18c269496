# Layouts and functions for any tool.

layouts:
  diagnostics_table:
    args: {notes: tensorflow.profiler.Diagnostics}
    rows: >-
      for severity, messages in [("INFO", notes.info), ("WARNING", notes.warnings), ("ERROR", notes.errors)]
      for message in messages
    columns:
      severity: severity
      message: message

functions:
  byte_size:
    args: {count: int}
    let:
      size: float(count)
      units: '["Byte" if abs(count) == 1 else "Bytes", "KB", "MB", "GB", "TB", "PB", "EB"]'
      power: len([n for n in range(1, len(units)) if abs(size) >= 1000 ** n])
    text: "{str(1000 * size / 1000 ** (power + 1)) if power else str(count)} {units[power]}"
