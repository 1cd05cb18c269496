"""The error that converters raise."""


class ConversionError(ValueError):
    """The input cannot be converted. The message names the tool and the cause."""
