tool: otlp_logs
doc: OpenTelemetry's log records, and the errors among them.
input: list[opentelemetry.proto.logs.v1.LogsData]
marks:
  - >-
    resource_logs.scope_logs.log_records.time_unix_nano
    | resource_logs.scope_logs.log_records.observed_time_unix_nano
    | resource_logs.scope_logs.log_records.severity_number
  - resource_logs.scope_logs.log_records.body | resource_logs.scope_logs.log_records.attributes
examples:
  logs: samples/logs.txtpb

tables:
  logs:
    doc: A log record, with a column for each attribute.
    parent:
      table: services
      by: [service]
    rows: for batch in msg for source in batch.resource_logs for scope in source.scope_logs for log in scope.log_records
    columns:
      service: service_of(source.resource)
      time:
        doc: When it happened or, if that is not known, when it was collected.
        value: time_of(log.time_unix_nano or log.observed_time_unix_nano)
      severity: severity_of(log)
      body:
        doc: Null for a map, whose keys have columns.
        value: None if log.body.kvlist_value.values else as_text(log.body)
      severity_number: int(log.severity_number) or None
      event_name: log.event_name or None
      observed_time: time_of(log.observed_time_unix_nano)
      trace_id: log.trace_id.hex() or None
      span_id: log.span_id.hex() or None
      scope: scope.scope.name or None
      body_fields:
        spread: log.body.kvlist_value.values
        id: "body.{key}"
      attributes:
        spread: log.attributes
      resource:
        spread: other_attributes(source.resource)

  services:
    doc: A service, with the most errors first. Fatal records count as errors.
    rows: >-
      for service, errors in groups(
        (service_of(source.resource), is_error(log)) for batch in msg for source in batch.resource_logs
        for scope in source.scope_logs for log in scope.log_records)
    columns:
      service: service
      errors:
        value: sum(errors)
        total: sum
      records:
        value: len(errors)
        total: sum
      error_rate:
        value: mean(errors)
        unit: fraction
    order_by: errors desc, service
    show: first
    chart:
      kind: bar
      x: service
      y: [errors]
      top: 20
      title: Errors by service
    compare:
      by: [service]
      values: [errors]

functions:
  severity_of:
    args:
      log: LogRecord
    value: >-
      log.severity_text
      or (log.severity_number.removeprefix("SEVERITY_NUMBER_") if int(log.severity_number) else None)
  is_error:
    doc: The text decides only where there is no number.
    args:
      log: LogRecord
    value: >-
      int(log.severity_number) >= 17 if int(log.severity_number)
      else log.severity_text.lower().startswith(("err", "fatal", "crit", "alert", "emerg", "panic", "severe"))
