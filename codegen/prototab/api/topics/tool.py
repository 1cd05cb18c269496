"""The tool of MCAP files. It has no tables of its own: each file's schemas are compiled as it is read."""

from collections.abc import Iterator, Sequence
from typing import Any

from google.protobuf.descriptor_pb2 import FileDescriptorSet
from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import DecodeError

from prototab.api.containers.mcap import Recording, Topic, Version
from prototab.api.containers.stored import unpacked
from prototab.api.tools import Choice, load_tool
from prototab.api.topics.stamps import Stamped
from prototab.app.reshaping import concatenate, with_columns
from prototab.infer.samples import Samples
from prototab.runtime.converter import Converter
from prototab.runtime.errors import Note, warn_caller
from prototab.runtime.extras import require
from prototab.runtime.inputs import Data, Feed, Input
from prototab.runtime.inputs.content import open_content
from prototab.runtime.registry import Entry, Registry
from prototab.runtime.table import AnyTable, TablesByName
from prototab.runtime.tables.shape import Column, Shape
from prototab.schemas.diagnostics import UserError
from prototab.schemas.messages import listed


class Topics(Converter[TablesByName]):
    def __init__(self, name: str, choice: Choice) -> None:
        """Of the `choice`, it takes the shape, and the message or the table that alone is wanted."""
        require("mcap", "mcap")
        # Only a file tells its tables, so the one that is asked for is taken on trust.
        input_, shapes = Input(Empty, many=True), [Shape(choice.table or "TOPIC", tuple, ())]
        doc = "The protobuf topics of a recording."
        super().__init__(__name__, name, input_, TablesByName, shapes, doc=doc)
        self._choice = choice

    def __reduce__(self) -> tuple[object, ...]:
        return Topics, (self.name, self._choice)

    def _open(
        self, data: Data | Feed, in_batches: bool = True, copies: bool = False
    ) -> tuple[Any, Iterator[AnyTable]]:
        feed = data if isinstance(data, Feed) else Feed(data)
        content, warn = open_content(feed.data, feed.progress), feed.warn or warn_caller
        assert content
        topics = Recording(unpacked(content), warn, feed.skip_bad, self._is_wanted).topics
        if not (wanted := list(filter(self._is_wanted, topics))):
            has = listed([f"{topic.name} ({topic.message})" for topic in topics], 50)
            what = self._choice.table or self._choice.message
            lack = f"no topic for {what}; it has: {has}" if has else "no protobuf topic"
            raise ValueError(f"the MCAP file has {lack}")
        return None, (table for topic in wanted for table in self._tables(topic, topics, feed))

    def _is_wanted(self, topic: Topic) -> bool:
        table, message = self._choice.table, self._choice.message
        return (not table or table.partition(".")[0] == topic.name) and (
            not message or f".{topic.message}".endswith(f".{message.lstrip('.')}")
        )

    def _tables(self, topic: Topic, topics: Sequence[Topic], feed: Feed) -> Iterator[AnyTable]:
        warn = feed.warn or warn_caller
        if next(each for each in topics if each.path == topic.path) is not topic:
            warn(Note(f"{topic.path} changes to {topic.message}, whose table is {topic.name}"))
        own = feed._replace(opener=None, progress=None, framing=None)
        own = own._replace(warn=lambda text: warn(type(text)(f"{topic.path}: {text}")))
        parts: dict[str, list[AnyTable]] = {}
        for version in topic.versions.values():
            try:
                tables = self._of_version(topic, version, own)
            except (UserError, DecodeError) as error:
                cause = error.diagnostics[0].message if isinstance(error, UserError) else error
                text = f"the schema of {topic.path} cannot be used: {cause}"
                if not feed.skip_bad:
                    raise ValueError(f"{text}; --skip-bad reads the other topics") from None
                warn(text)
                continue
            for table in tables:
                parts.setdefault(table.name, []).append(table)
        if len(topic.versions) > 1:
            warn(Note(f"the schema of {topic.path} changes; a column is null where it is lacking"))
        return (own[0] if len(own) == 1 else _stacked(own) for own in parts.values())

    def _of_version(self, topic: Topic, version: Version, feed: Feed) -> list[AnyTable]:
        schema = [FileDescriptorSet.FromString(version.schema)]
        choice = Choice(schema, topic.message, hex_fields=[*feed.hex_fields])
        choice = choice._replace(shape=self._choice.shape)
        loaded = load_tool(choice, Samples.of_data([]), lambda _: None)
        converter = loaded.tools._converter(next(iter(loaded.tools))).given()
        converter.name, first = topic.path, converter.shapes[0].name
        source = Stamped(version, is_numbered=choice.shape != "nested")
        with converter.naming_the_tool():
            feed = feed._replace(data=source, inferred=loaded.inferred)
            tables = converter.stream(feed, once=False)

        def renamed(name: str) -> str:
            return topic.name if name == first else f"{topic.name}.{name}"

        for table in tables:
            parent, table.name = table.shape.parent, renamed(table.name)
            parent = parent and parent._replace(table=renamed(parent.table))
            doc = f"{topic.path}: {table.shape.doc}"
            table.shape = table.shape._replace(name=table.name, parent=parent, doc=doc)
        return tables


class TopicsRegistry(Registry):
    def __init__(self, topics: Topics) -> None:
        super().__init__("prototab", [Entry(topics.name, "")])
        self._topics = topics

    def _converter(self, name: str) -> Converter[TablesByName]:
        return self._topics


def _stacked(versions: Sequence[AnyTable]) -> AnyTable:
    """A column whose type changes goes on under a numbered id."""
    seen: dict[str, tuple[object, ...]] = {}

    def apart(column: Column) -> Column:
        id_, number = column.id, 1
        type_ = column.kind, column.nested, column.spread
        while seen.setdefault(id_, type_) != type_:
            id_ = f"{column.id}_{(number := number + 1)}"
        return column if id_ == column.id else column._replace(id=id_, label=id_)

    paired = [table.paired() for table in versions]
    parts = [("", t.replace(columns=list(map(apart, t.columns)))) for t in paired]
    whole = concatenate(parts)[0].paired()
    return with_columns(whole, whole.columns[1:]).replace(origin=None, files=()).spread()
