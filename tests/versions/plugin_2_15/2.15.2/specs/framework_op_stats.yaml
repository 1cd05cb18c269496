tool: framework_op_stats
formerly: [tensorflow_stats]
doc: Time by framework op, on the device and on the host.
input: tensorflow.profiler.TfStatsDatabase
files: ["*tensorflow_stats.pb"]

tables:
  with_idle:
    use: framework_ops(msg.with_idle, msg.device_type)
  without_idle:
    use: framework_ops(msg.without_idle, msg.device_type)
