"""How an input is layered: compression, framing, each record's envelopes, and the encoding."""

from typing import NamedTuple

from .content import Content
from .parts import Style


class Layers(NamedTuple):
    framing: str
    line_feeds: bool = False
    record_codec: str | None = None
    """A compression without a mark that each record has."""
    is_text: bool = False
    codecs: tuple[str, ...] = ()
    """Those of the whole input, outermost first."""
    envelopes: tuple[str, ...] = ()
    """Those that were seen. Any record may have others."""

    @property
    def style(self) -> Style:
        return Style(self.line_feeds, not (self.is_text or self.envelopes))

    def unpacked(self, content: Content) -> Content:
        for codec in self.codecs:
            from .compression import unpacked

            content = unpacked(content, codec)
        return content

    def __str__(self) -> str:
        framing = self.framing + " with line feeds" * self.line_feeds
        framed = [] if self.framing == "single" else [framing]
        inner = self.envelopes[self.framing == "confluent" :]
        return ", ".join([*self.codecs, *framed, *inner]) or "one message"
