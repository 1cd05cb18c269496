# The step-time tables of input_pipeline_analyzer and overview_page.

layouts:
  step_table:
    doc: Each step on a CPU or GPU, with its milliseconds by activity.
    args: {analysis: InputPipelineAnalysisResult}
    rows: for step in unpack(analysis.step_details, PerGenericStepDetails)
    let:
      name: step.step_name or str(step.step_number)
      input_ms: step.host_wait_input_ms + step.host_to_device_ms
      times: coalesce(unpack(analysis.step_time_breakdown, GenericStepTimeBreakdown), default(GenericStepTimeBreakdown))
      verdict: >-
        coalesce(unpack(analysis.recommendation.bottleneck_analysis, BottleneckAnalysis),
        default(BottleneckAnalysis))
    columns:
      stepnum: {label: Step number, value: name}
      deviceComputeTimeMs: {label: Device compute, value: step.device_compute_ms, unit: ms, total: sum}
      deviceToDeviceTimeMs: {label: Device to device, value: step.device_to_device_ms, unit: ms, total: sum}
      deviceCollectivesTimeMs: {label: Device collectives, value: step.device_collectives_ms, unit: ms, total: sum}
      hostComputeTimeMs: {label: Host compute, value: step.host_compute_ms, unit: ms, total: sum}
      kernelLaunchTimeMs: {label: Kernel launch, value: step.host_prepare_ms, unit: ms, total: sum}
      infeedTimeMs: {label: Input, value: input_ms, unit: ms, total: sum}
      outfeedTimeMs: {label: Output, value: step.output_ms, unit: ms, total: sum}
      compileTimeMs: {label: Compilation, value: step.host_compile_ms, unit: ms, total: sum}
      otherTimeMs: {label: All others, value: step.unknown_time_ms, unit: ms, total: sum}
      tooltip:
        role: tooltip
        text: |-
          Step {name}, duration: {step.step_time_ms:.2f} ms
          -All others: {step.unknown_time_ms:.2f} ms
          -Compilation: {step.host_compile_ms:.2f} ms
          -Output: {step.output_ms:.2f} ms
          -Input: {input_ms:.2f} ms
          -Kernel launch: {step.host_prepare_ms:.2f} ms
          -Host compute: {step.host_compute_ms:.2f} ms
          -Device collectives: {step.device_collectives_ms:.2f} ms
          -Device to device: {step.device_to_device_ms:.2f} ms
          -Device compute: {step.device_compute_ms:.2f} ms
      stepTimeMs: {label: Step time, value: step.step_time_ms, unit: ms, total: sum}
    properties:
      hardware_type: analysis.hardware_type
      steptime_ms_average: one_place(analysis.step_time_summary.average)
      steptime_ms_standard_deviation: one_place(analysis.step_time_summary.standard_deviation)
      steptime_ms_minimum: one_place(analysis.step_time_summary.minimum)
      steptime_ms_maximum: one_place(analysis.step_time_summary.maximum)
      device_compute_time_ms_avg: one_place(times.device_compute_ms_summary.average)
      device_compute_time_ms_sdv: {value: one_place(times.device_compute_ms_summary.standard_deviation), show: never}
      device_to_device_time_ms_avg: one_place(times.device_to_device_ms_summary.average)
      device_to_device_time_ms_sdv: {value: one_place(times.device_to_device_ms_summary.standard_deviation), show: never}
      device_collectives_time_ms_avg: one_place(times.device_collectives_ms_summary.average)
      device_collectives_time_ms_sdv: {value: one_place(times.device_collectives_ms_summary.standard_deviation), show: never}
      infeed_time_ms_avg: one_place(times.input_ms_summary.average)
      infeed_time_ms_sdv: {value: one_place(times.input_ms_summary.standard_deviation), show: never}
      outfeed_time_ms_avg: one_place(times.output_ms_summary.average)
      outfeed_time_ms_sdv: {value: one_place(times.output_ms_summary.standard_deviation), show: never}
      host_compute_time_ms_avg: one_place(times.host_compute_ms_summary.average)
      host_compute_time_ms_sdv: {value: one_place(times.host_compute_ms_summary.standard_deviation), show: never}
      kernel_launch_time_ms_avg: one_place(times.host_prepare_ms_summary.average)
      kernel_launch_time_ms_sdv: {value: one_place(times.host_prepare_ms_summary.standard_deviation), show: never}
      compile_time_ms_avg: one_place(times.host_compile_ms_summary.average)
      compile_time_ms_sdv: {value: one_place(times.host_compile_ms_summary.standard_deviation), show: never}
      other_time_ms_avg: one_place(times.unknown_time_ms_summary.average)
      other_time_ms_sdv: {value: one_place(times.unknown_time_ms_summary.standard_deviation), show: never}
      input_conclusion: {value: verdict.input_statement, show: first, markup: true}
      summary_nextstep: {value: analysis.recommendation.summary_next_step, show: never}
      device_collectives_bottleneck: {value: verdict.device_collectives_classification, show: never}
      device_collectives_statement: {value: verdict.device_collectives_statement, show: first, markup: true}
      kernel_launch_bottleneck: {value: verdict.kernel_launch_classification, show: never}
      kernel_launch_statement: {value: verdict.kernel_launch_statement, show: first, markup: true}
      all_other_bottleneck: {value: verdict.all_other_classification, show: never}
      all_other_statement: {value: verdict.all_other_statement, show: first, markup: true}
    chart:
      kind: stacked_bar
      title: Step time
      x: stepnum
      y: [deviceComputeTimeMs, deviceToDeviceTimeMs, deviceCollectivesTimeMs, hostComputeTimeMs, kernelLaunchTimeMs,
          infeedTimeMs, outfeedTimeMs, compileTimeMs, otherTimeMs]

  tpu_step_table:
    doc: Each step on a TPU, with its milliseconds by activity.
    args: {analysis: InputPipelineAnalysisResult}
    rows: for step in unpack(analysis.step_details, PerTpuStepDetails)
    let:
      compute_ms: step.tc_compute_time_ms + step.scv0_compute_time_ms
      input_ms: step.tc_infeed_time_ms + step.scv0_infeed_time_ms
      reduce_ms: step.all_reduce_compute_time_ms + step.all_reduce_sync_time_ms
      total_ms: compute_ms + input_ms + reduce_ms + step.tc_outfeed_time_ms + step.tc_idle_time_ms
      # What the analysis lacks is null, which leaves its properties out.
      times: >-
        unpack(analysis.step_time_breakdown, TpuStepTimeBreakdown)
        if has(analysis.step_time_breakdown.type_url) else None
      verdict: >-
        unpack(analysis.recommendation.bottleneck_analysis, TpuBottleneckAnalysis)
        if has(analysis.recommendation.bottleneck_analysis.type_url) else None
      sparse: >-
        times.sparse_core_step_summary if times.sparse_core_step_summary.sc_step_time_ms_summary.minimum > 0 else None
      v0: not has(times.sparse_core_step_summary)
    columns:
      stepnum: step.step_number
      tcComputeTimeMs: {label: TensorCore compute (in ms), value: step.tc_compute_time_ms, unit: ms, total: sum}
      scv0ComputeTimeMs:
        label: SparseCoreV0 compute (in ms)
        value: step.scv0_compute_time_ms
        when: v0
        unit: ms
        total: sum
      scv0InfeedTimeMs:
        label: SparseCoreV0 input (in ms)
        value: step.scv0_infeed_time_ms
        when: v0
        unit: ms
        total: sum
      tcInfeedTimeMs: {label: TensorCore input (in ms), value: step.tc_infeed_time_ms, unit: ms, total: sum}
      tcOutfeedTimeMs: {label: TensorCore output (in ms), value: step.tc_outfeed_time_ms, unit: ms, total: sum}
      tcIdleTimeMs: {label: TensorCore idle (in ms), value: step.tc_idle_time_ms, unit: ms, total: sum}
      hostTransferTimeMs: {label: Host transfer (in ms), value: step.host_transfer_ms, unit: ms, total: sum}
      tooltip:
        role: tooltip
        text: "step {step.step_number}: \nTime waiting for input data = {input_ms:.3f} ms,
          Step time = {total_ms - reduce_ms:.3f} ms"
      infeedPercentAverage:
        label: "% step time waiting for input data"
        value: step.infeed_percent_average
        unit: percent
      infeedPercentMin: {label: Infeed percent min, value: step.infeed_percent_minimum, unit: percent}
      infeedPercentMax: {label: Infeed percent max, value: step.infeed_percent_maximum, unit: percent}
    properties:
      steptime_ms_average: one_place(analysis.step_time_summary.average)
      steptime_ms_standard_deviation: one_place(analysis.step_time_summary.standard_deviation)
      steptime_ms_minimum: one_place(analysis.step_time_summary.minimum)
      steptime_ms_maximum: one_place(analysis.step_time_summary.maximum)
      infeed_percent_average: one_place(analysis.input_percent_summary.average)
      infeed_percent_standard_deviation: one_place(analysis.input_percent_summary.standard_deviation)
      infeed_percent_minimum: one_place(analysis.input_percent_summary.minimum)
      infeed_percent_maximum: one_place(analysis.input_percent_summary.maximum)
      scv0_compute_ms_average: {value: two_places(times.scv0_compute_ms_summary.average), when: v0}
      scv0_infeed_ms_average: {value: two_places(times.scv0_infeed_ms_summary.average), when: v0}
      tc_compute_ms_average: two_places(times.tc_compute_ms_summary.average)
      tc_infeed_ms_average: two_places(times.tc_infeed_ms_summary.average)
      tc_outfeed_ms_average: two_places(times.tc_outfeed_ms_summary.average)
      tc_idle_ms_average: two_places(times.tc_idle_ms_summary.average)
      host_transfer_ms_average: two_places(times.host_transfer_ms_summary.average)
      sc_compute_ms_average: two_places(sparse.sc_compute_ms_summary.average)
      sc_infeed_ms_average: two_places(sparse.sc_infeed_ms_summary.average)
      sc_outfeed_ms_average: two_places(sparse.sc_outfeed_ms_summary.average)
      sc_idle_ms_average: two_places(sparse.sc_idle_ms_summary.average)
      sc_step_time_ms_average: one_place(sparse.sc_step_time_ms_summary.average)
      input_conclusion: {value: verdict.input_statement, show: first, markup: true}
      output_conclusion: {value: verdict.output_statement, show: first, markup: true}
      summary_nextstep: {value: analysis.recommendation.summary_next_step, show: never}
    chart:
      kind: stacked_bar
      title: Step time
      x: stepnum
      y: [tcComputeTimeMs, scv0ComputeTimeMs, scv0InfeedTimeMs, tcInfeedTimeMs, tcOutfeedTimeMs, tcIdleTimeMs,
          hostTransferTimeMs]

functions:
  one_place: {args: {number: float}, text: "{number:.1f}"}
  two_places: {args: {number: float}, text: "{number:.2f}"}
