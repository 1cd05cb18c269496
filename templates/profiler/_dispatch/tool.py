"""How a tool is served. All but the first five fields come from its spec's `meta`."""

from collections.abc import Mapping, Sequence
from typing import Any, Literal, NamedTuple

ALL_HOSTS = "ALL_HOSTS"


class Tool(NamedTuple):
    name: str
    doc: str
    formerly: Sequence[str] = ()
    input: str | None = None
    """None if it has no converter, because the backend finishes it."""
    has_tables: bool = False
    backend: bool = True
    """Whether it can be made from an XSpace."""
    hosts: Literal["one", "each", "all", "only_all", "modules"] = "each"
    hides: Sequence[str] = ()
    content_type: str = "application/json"
    options: Mapping[str, str | int | None] = {}
    """The backend's options, with their defaults."""
    options_param: str | None = None
    """The request's parameter that holds all options."""
    host_option: str | None = None
    """The option that takes the request's `host`."""
    html_option: str | None = None
    """The option that makes the result HTML."""

    @property
    def reads_xspace(self) -> bool:
        return self.input == "tensorflow.profiler.XSpace"

    def options_from(self, params: Mapping[str, Any]) -> dict[str, Any] | None:
        """The backend's options for a request; None if the tool takes none."""
        if self.options_param:
            return dict(params.get(self.options_param) or {})
        options = {name: params.get(name, default) for name, default in self.options.items()}
        if self.host_option:
            options[self.host_option] = params.get(self.host_option) or params.get("host")
        return options or None

    def content_type_for(self, options: Mapping[str, Any] | None) -> str:
        is_html = options and self.html_option and options.get(self.html_option)
        return "text/html" if is_html else self.content_type

    def is_finished(self, data: bytes) -> bool:
        """Current XProf returns JSON. No tool's proto starts so: both bytes would open a group."""
        return self.input is None or (self.backend and data[:1] in (b"[", b"{"))
