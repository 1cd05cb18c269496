"""From a spec to a converter: `spec`, `check`, `plan`, and then a back end."""
