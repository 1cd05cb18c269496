tool: dcn_collective_stats
doc: Collectives that cross the data centre network, and how much time each has to spare.
input: tensorboard_plugin_profile.DcnSlackAnalysis
files: ["*dcn_collective_stats.pb"]
meta: {hosts: all, options: {host_name: null}, host_option: host_name}

tables:
  collectives:
    doc: Each collective, with its averages.
    rows: for op in msg.dcn_slack_summary
    columns:
      dcnCollectiveName: {label: DCN Collective Name, value: op.rendezvous}
      recvOpName: {label: Recv Op Name, value: op.recv_op_name}
      sendOpName: {label: Send Op Name, value: op.send_op_name}
      slackTime: {label: Slack Time (ms), value: op.slack_us / 1000, unit: ms}
      observedDuration: {label: Observed Duration (ms), value: op.observed_duration_us / 1000, unit: ms}
      stallDuration: {label: Stall Duration (ms), value: op.stall_duration_us / 1000, unit: ms}
      occurrences: {label: Occurrences, value: op.occurrences, total: sum}
      totalStallDuration:
        label: Aggregated Total Stall (ms)
        value: op.stall_duration_us * op.occurrences / 1000
        unit: ms
        total: sum
      dataTransmittedSize: {label: Data Transmitted Size, value: byte_size(op.bytes_transmitted_over_network)}
      requiredBandwidth:
        label: Required Bandwidth (Gbps)
        doc: What would move the data within the slack time. With no slack it is 2 ** 63.
        value: op.bytes_transmitted_over_network / op.slack_us * (8e-9 / 1e-6) if op.slack_us else float(2 ** 63)
    chart: {kind: bar, x: dcnCollectiveName, y: [totalStallDuration], top: 20, title: Stall time by collective}
