# The step-time tables of input_pipeline_analyzer and overview_page.

layouts:
  step_table:
    args: {analysis: tensorflow.profiler.InputPipelineAnalysisResult}
    rows: for step in unpack(analysis.step_details, tensorflow.profiler.PerGenericStepDetails)
    let:
      input_ms: step.host_wait_input_ms + step.host_to_device_ms
      times: >-
        coalesce(unpack(analysis.step_time_breakdown, tensorflow.profiler.GenericStepTimeBreakdown),
        default(tensorflow.profiler.GenericStepTimeBreakdown))
      verdict: >-
        coalesce(unpack(analysis.recommendation.bottleneck_analysis, tensorflow.profiler.BottleneckAnalysis),
        default(tensorflow.profiler.BottleneckAnalysis))
    columns:
      stepnum: {label: Step number, value: step.step_name}
      deviceComputeTimeMs: {label: Device compute, value: step.device_compute_ms}
      deviceToDeviceTimeMs: {label: Device to device, value: step.device_to_device_ms}
      deviceCollectivesTimeMs: {label: Device collectives, value: step.device_collectives_ms}
      hostComputeTimeMs: {label: Host compute, value: step.host_compute_ms}
      kernelLaunchTimeMs: {label: Kernel launch, value: step.host_prepare_ms}
      infeedTimeMs: {label: Input, value: input_ms}
      outfeedTimeMs: {label: Output, value: step.output_ms}
      compileTimeMs: {label: Compilation, value: step.host_compile_ms}
      otherTimeMs: {label: All others, value: step.unknown_time_ms}
      tooltip:
        role: tooltip
        text: |-
          Step {step.step_name}, duration: {step.step_time_ms:.2f} ms
          -All others: {step.unknown_time_ms:.2f} ms
          -Compilation: {step.host_compile_ms:.2f} ms
          -Output: {step.output_ms:.2f} ms
          -Input: {input_ms:.2f} ms
          -Kernel launch: {step.host_prepare_ms:.2f} ms
          -Host compute: {step.host_compute_ms:.2f} ms
          -Device collectives: {step.device_collectives_ms:.2f} ms
          -Device to device: {step.device_to_device_ms:.2f} ms
          -Device compute: {step.device_compute_ms:.2f} ms
    properties:
      hardware_type: analysis.hardware_type
      steptime_ms_average: one_place(analysis.step_time_summary.average)
      steptime_ms_standard_deviation: one_place(analysis.step_time_summary.standard_deviation)
      steptime_ms_minimum: one_place(analysis.step_time_summary.minimum)
      steptime_ms_maximum: one_place(analysis.step_time_summary.maximum)
      device_compute_time_ms_avg: one_place(times.device_compute_ms_summary.average)
      device_compute_time_ms_sdv: one_place(times.device_compute_ms_summary.standard_deviation)
      device_to_device_time_ms_avg: one_place(times.device_to_device_ms_summary.average)
      device_to_device_time_ms_sdv: one_place(times.device_to_device_ms_summary.standard_deviation)
      device_collectives_time_ms_avg: one_place(times.device_collectives_ms_summary.average)
      device_collectives_time_ms_sdv: one_place(times.device_collectives_ms_summary.standard_deviation)
      infeed_time_ms_avg: one_place(times.input_ms_summary.average)
      infeed_time_ms_sdv: one_place(times.input_ms_summary.standard_deviation)
      outfeed_time_ms_avg: one_place(times.output_ms_summary.average)
      outfeed_time_ms_sdv: one_place(times.output_ms_summary.standard_deviation)
      host_compute_time_ms_avg: one_place(times.host_compute_ms_summary.average)
      host_compute_time_ms_sdv: one_place(times.host_compute_ms_summary.standard_deviation)
      kernel_launch_time_ms_avg: one_place(times.host_prepare_ms_summary.average)
      kernel_launch_time_ms_sdv: one_place(times.host_prepare_ms_summary.standard_deviation)
      compile_time_ms_avg: one_place(times.host_compile_ms_summary.average)
      compile_time_ms_sdv: one_place(times.host_compile_ms_summary.standard_deviation)
      other_time_ms_avg: one_place(times.unknown_time_ms_summary.average)
      other_time_ms_sdv: one_place(times.unknown_time_ms_summary.standard_deviation)
      input_conclusion: verdict.input_statement
      summary_nextstep: analysis.recommendation.summary_next_step
      device_collectives_bottleneck: verdict.device_collectives_classification
      device_collectives_statement: verdict.device_collectives_statement
      kernel_launch_bottleneck: verdict.kernel_launch_classification
      kernel_launch_statement: verdict.kernel_launch_statement
      all_other_bottleneck: verdict.all_other_classification
      all_other_statement: verdict.all_other_statement

functions:
  one_place: {args: {number: float}, text: "{number:.1f}"}
