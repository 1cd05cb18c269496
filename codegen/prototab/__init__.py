"""Typed Python packages and table converters from protobuf schemas.

The command line is the public interface; the modules of this package are private.
"""

__version__ = "0.2.0"
