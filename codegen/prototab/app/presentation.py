"""What the terminal and the report show first, and what they leave to programs."""

from collections.abc import Sequence

from ..runtime.outputs.markup import without_markup
from ..runtime.tables.frame import Frame
from ..runtime.tables.shape import PropertyStyle
from ..runtime.tables.source import PropertyValue


def for_people(frames: Sequence[Frame]) -> list[Frame]:
    """The tables as their spec wants them shown. An empty table has nothing to lead with."""
    shown = [_styled(frame) for frame in frames]
    shown = [frame for frame in shown if not _holds_only_origin(frame)]
    return sorted(
        shown, key=lambda frame: not (frame.first and (frame.records or frame.properties))
    )


def is_conclusion(frame: Frame, name: str) -> bool:
    return _style(frame, name).show == "first"


def _style(frame: Frame, name: str) -> PropertyStyle:
    return next((style for style in frame.styles if style.name == name), PropertyStyle(name))


def _styled(frame: Frame) -> Frame:
    properties: dict[str, PropertyValue] = {}
    for name in sorted(frame.properties, key=lambda name: not is_conclusion(frame, name)):
        value, style = frame.properties[name], _style(frame, name)
        if style.show != "never":
            properties[name] = without_markup(str(value)) if style.html else value
    if frame.of_properties:
        columns = [
            column._replace(html=style.html)
            for column in sorted(
                frame.columns, key=lambda c: (c.id != frame.origin, not is_conclusion(frame, c.id))
            )
            if (style := _style(frame, column.id)).show != "never"
        ]
        frame = frame.with_columns(columns)
    return frame._replace(properties=properties)


def _holds_only_origin(frame: Frame) -> bool:
    return frame.of_properties and len(frame.columns) == 1
