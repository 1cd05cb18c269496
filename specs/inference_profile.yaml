tool: inference_profile
doc: Requests and batches of a model server, for each model.
input: tensorflow.profiler.InferenceStats
unset: default
files: ["*inference_stats.pb"]

let:
  models: msg.model_id_db
  patterns: msg.tensor_pattern_db.tensor_pattern
  batching: any(len(stats.batch_details) > 0 for stats in msg.inference_stats_per_model.values())

tables:
  models:
    doc: Each model, in the order of the tables that follow.
    rows: for model in sorted(models.ids)
    columns:
      model_name: {label: Model Name, value: model}
    properties:
      hasBatching: {value: str(batching).lower(), show: never}
      hasTensorPattern: {text: "false", show: never}
  per_model:
    each: for model in sorted(models.ids) if model in models.id_to_index
    key: model
    let:
      index: models.id_to_index[model]
      stats: msg.inference_stats_per_model.get(index, default(PerModelInferenceStats))
      sizes: stats.per_batch_size_aggregated_result
      samples: >-
        msg.sampled_inference_stats.sampled_inference_stats_per_model
        .get(index, default(SampledPerModelInferenceStatsProto))
    tables:
      requests:
        doc: Requests at chosen percentiles, then the average for each batch size and over all. Times are in ms.
        rows: >-
          for label, request, throughput in
          [(f"{r.percentile:.3f}", r, "N/A") for r in samples.sampled_requests]
          + [(f"Batch Size {s.batch_size}", s.aggregated_request_result, f"{s.request_throughput:.1f}") for s in sizes]
          + [("Aggregated", stats.aggregated_request_detail, f"{stats.request_throughput:.1f}")]
        columns:
          percentile: {label: Percentile, value: label}
          request_id: {label: Request ID, text: N/A}
          latency_ms: {label: Latency (ms), value: (request.end_time_ps - request.start_time_ps) / 1e9, unit: ms}
          batching_request_size: {label: Batching Request Size, value: request.batching_request_size, when: batching}
          host_batch_information:
            label: Host Batch Information
            value: request.batching_request_delay_ps / 1e9
            when: batching
            unit: ms
          throughput: {label: Throughput, value: throughput, when: batching}
          host_preprocessing: {label: Host Preprocessing, value: request.host_preprocessing_ps / 1e9, unit: ms}
          host_runtime: {label: Host Runtime, value: request.host_runtime_ps / 1e9, unit: ms}
          data_transfer_h2d: {label: Data transfer H2D, value: request.write_to_device_time_ps / 1e9, unit: ms}
          data_transfer_d2h: {label: Data transfer D2H, value: request.read_from_device_time_ps / 1e9, unit: ms}
          device_compute: {label: Device compute, value: request.device_time_ps / 1e9, unit: ms}
          host_postprocess: {label: Host Postprocessing, value: request.host_postprocessing_ps / 1e9, unit: ms}
          idle_time: {label: Idle Time, value: request.idle_time_ps / 1e9, unit: ms}
        properties:
          throughput: {text: "{stats.request_throughput:.1f}"}
          averageLatencyMs: {text: "{stats.request_average_latency_us / 1e3:.3f}"}
        chart: {kind: bar, x: percentile, y: [latency_ms], title: Request latency}
      batches:
        doc: Batches at chosen percentiles, then the average for each batch size and over all.
        when: batching
        rows: >-
          for label, batch, throughput in
          [(f"{b.percentile:.3f}", b, "N/A") for b in samples.sampled_batches]
          + [(f"Batch Size {s.batch_size}", s.aggregated_batch_result, f"{s.batch_throughput:.1f}") for s in sizes]
          + [("Aggregated", stats.aggregated_batch_detail, f"{stats.batch_throughput:.1f}")]
        let:
          size: batch.batch_size_after_padding
          settings: models.id_to_batching_params[model]
        columns:
          percentile: {label: Percentile, value: label}
          batch_id: {label: Batch ID, text: N/A}
          latency: {label: Latency (ms), value: (batch.end_time_ps - batch.start_time_ps) / 1e9, unit: ms}
          padding_amount: {label: Padding Amount, value: batch.padding_amount}
          batch_size_after_padding: {label: Batch Size After Padding, value: size}
          batching_efficiency: {label: Batch Efficiency, value: (size - batch.padding_amount) / size, unit: fraction}
          batch_delay_ms: {label: Batch Delay (ms), value: batch.batch_delay_ps / 1e9, unit: ms}
          throughput: {label: Throughput, value: throughput}
        properties:
          throughput: {text: "{stats.batch_throughput:.1f}"}
          averageLatencyMs: {text: "{stats.batch_average_latency_us / 1e3:.3f}"}
          hasBatchingParam: {value: str(settings is not None).lower(), show: never}
          batchingParamNumBatchThreads: str(settings.num_batch_threads)
          batchingParamMaxBatchSize: str(settings.max_batch_size)
          batchingParamBatchTimeoutMicros: str(settings.batch_timeout_micros)
          batchingParamMaxEnqueuedBatches: str(settings.max_enqueued_batches)
          batchingParamAllowedBatchSizes: settings.allowed_batch_sizes
      tensor_patterns:
        doc: Time spent on changing tensors of each pattern to or from the device's layout.
        when: patterns
        rows: >-
          for n, result in enumerate(stats.tensor_transfer_aggregated_result.tensor_pattern_results)
          if 0 <= result.tensor_pattern_index < len(patterns)
        columns:
          id: {label: ID, value: n}
          tensor_pattern: {label: Tensor Pattern, value: "patterns[result.tensor_pattern_index]"}
          count: {label: Number of Occurrence, value: result.count}
          percentile:
            label: Linearize/Delinearize latency
            value: >-
              join([f"{point.percentile:g}%: {point.time_ps / 1e9:.3f} ms"
              for point in result.linearize_delinearize_percentile_time], ", ")
