"""Registers gRPC methods where grpcio can. Its metrics call every other method `other`."""

import inspect
from collections.abc import Mapping
from typing import Any


def registration(channel: Any, base: Any) -> dict[str, bool]:
    """The arguments that register a client's method, if both `channel` and `grpc.Channel` take them."""
    takes_them = _takes_registration(channel) and _takes_registration(base)
    return {"_registered_method": True} if takes_them else {}


def _takes_registration(channel: Any) -> bool:
    try:
        inspect.signature(channel.unary_unary).bind_partial(_registered_method=True)
    except (AttributeError, TypeError, ValueError):
        return False
    return True


def register(server: Any, service: str, handlers: Mapping[str, Any]) -> None:
    if hasattr(server, "add_registered_method_handlers"):
        server.add_registered_method_handlers(service, handlers)
