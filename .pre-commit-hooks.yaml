- id: prototab-generate
  name: prototab generate
  description: Regenerates the package from protos and specs.
  entry: prototab generate
  language: python
  pass_filenames: false
  always_run: true

- id: prototab-check
  name: prototab generate --check
  description: Fails if the generated package is stale, and writes nothing.
  entry: prototab generate --check
  language: python
  pass_filenames: false
  always_run: true
