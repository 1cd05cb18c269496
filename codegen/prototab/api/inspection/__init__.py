"""Says what a file is: `prototab inspect`.

`examining` takes the file apart, `messages` finds the schema that fits, `records` counts the fields,
and `findings` is the result as plain data.
"""
