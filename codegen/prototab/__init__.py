"""Tables from protobuf data, and typed Python packages from protobuf schemas.

tables = prototab.read("logs/*.pb.gz", schema="shop.proto")
tables["orders"].to_pandas()
"""

__version__ = "0.3.0"
__all__ = ["ConversionError", "Decoder", "SpecError", "Table", "Tables", "encode", "read"]
_MODULES = {"Decoder": "decoder", "encode": "encoder"}

TYPE_CHECKING = False  # Importing `typing` would take longer than all the rest.
if TYPE_CHECKING:
    from prototab.api.decoder import Decoder
    from prototab.api.encoder import encode
    from prototab.api.reading import ConversionError, SpecError, Table, Tables, read
else:

    def __getattr__(name):
        if name not in __all__:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from importlib import import_module

        return getattr(import_module(f"prototab.api.{_MODULES.get(name, 'reading')}"), name)

    def __dir__():
        return sorted({*globals(), *__all__})
