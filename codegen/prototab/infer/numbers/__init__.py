"""Reads binary messages by their fields' numbers, where no schema says what those mean.

`layering` finds the records, `survey` counts their fields, `guesses` gives each a likely type, and
`draft` writes all that as a schema.
"""
