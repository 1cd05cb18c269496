tool: tf_sequence_example
doc: The records of a TensorFlow data set of sequences, with a column for each feature.
input: list[tensorflow.SequenceExample]
files: ["*.tfrecord*", "*.tfrec"]
marks:
  - feature_lists
  - feature_lists.feature_list | context.feature.kind
examples:
  clips: samples/clips.jsonl

tables:
  examples:
    doc: A record. The features of its context come first. Each of the others is a list of its steps.
    rows: for example in msg
    columns:
      context:
        spread: example.context.feature
        id: "{key}"
      sequences:
        spread: example.feature_lists.feature_list
        id: "{key}"
