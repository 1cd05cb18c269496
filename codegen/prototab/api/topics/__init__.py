"""MCAP files, which bring their own schemas. `tool` reads one, and `stamps` adds its times."""

from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from pathlib import Path

from prototab.api import cache
from prototab.api.tools import Choice, Loaded
from prototab.app.catalog import files_below
from prototab.app.console import path_text, some_of
from prototab.app.jobs import Failure, Job
from prototab.infer.samples import Samples
from prototab.runtime.inputs.content import CHUNK, Content
from prototab.runtime.places import Place, place_of

_NAME = "mcap"


def load_topics(choice: Choice, samples: Samples, note: Callable[[str], None]) -> Loaded | None:
    """None unless the inputs are MCAP files, and the caller has not named other tables."""
    if not choice.is_inferred or samples.are_records or not _are_recordings(choice, samples):
        return None
    from prototab.api.topics.tool import Topics, TopicsRegistry

    if choice.schema:
        note("an MCAP file brings its own schemas, so --schema is not used")
    jobs = {name: _jobs(name, samples, note) for name in samples.inputs}
    own = Choice((), choice.message, table=choice.table, shape=choice.shape)
    return Loaded(TopicsRegistry(Topics(_NAME, own)), (), cache.Sources(), jobs=jobs)


def is_recording(content: object) -> bool:
    from prototab.api.containers import container_of
    from prototab.api.containers.stored import unpacked

    with suppress(ValueError):
        if isinstance(content, Content):
            found = container_of(unpacked(content.preview()).peek(CHUNK))
            return found is not None and found.module == _NAME
    return False


def _are_recordings(choice: Choice, samples: Samples) -> bool:
    """The first input decides. A folder's files count by their names, unless a schema is given."""
    first = samples.inputs[0]
    if samples.has_paths and place_of(first).is_dir():
        is_open = not (choice.schema or choice.message)
        return is_open and any(map(_is_named_so, files_below(place_of(first), quietly=True)))
    return any(is_recording(sample.content) for sample in islice(samples, 1))


def _is_named_so(path: Place) -> bool:
    return f".{_NAME}" in map(str.lower, Path(path.name).suffixes[-2:])


def _jobs(name: str, samples: Samples, note: Callable[[str], None]) -> list[Job | Failure]:
    if not (samples.has_paths and place_of(name).is_dir()):
        return [Job(_NAME, [place_of(name)])]
    paths = list(files_below(place_of(name)))
    if others := [path_text(path) for path in paths if not _is_named_so(path)]:
        note(f"passed over what is no MCAP file: {some_of(others)}")
    jobs: list[Job | Failure] = [Job(_NAME, [path]) for path in paths if _is_named_so(path)]
    return jobs or [Failure(path_text(name), "no file in this folder is an MCAP file")]
