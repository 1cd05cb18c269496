tool: tf_example
doc: The records of a TensorFlow data set, with a column for each feature.
input: list[tensorflow.Example]
files: ["*.tfrecord*", "*.tfrec"]
marks: [features.feature.kind]
examples:
  pets: samples/pets.jsonl

tables:
  examples:
    doc: A record. A feature that never has more than one value is that value, and not a list.
    rows: for example in msg
    columns:
      features:
        spread: example.features.feature
        id: "{key}"
