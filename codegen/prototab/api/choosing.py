"""Where a caller's tables come from: what was named, the project here, or a tool on offer."""

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from prototab.api import cache
from prototab.api.schemas import check_local
from prototab.api.tools import Choice, Loaded, load_tool, project_of
from prototab.api.topics import load_topics
from prototab.app.jobs import Failure, Job
from prototab.compiler.resources import FORMATS
from prototab.infer.samples import Samples
from prototab.runtime.errors import ConversionError
from prototab.runtime.registry import Registry
from prototab.schemas.diagnostics import NoSuchTool, fault


class Installed(NamedTuple):
    """A package that runs its own tools, as its support code may be of another release."""

    package: str
    tools: Sequence[str]


def choose(choice: Choice, samples: Samples, note: Callable[[str], None]) -> Loaded | Installed:
    """Raises UserError for a fault in the sources, and ConversionError if nothing fits the input."""
    check_local(choice.spec, *choice.schema)
    if topics := load_topics(choice, samples, note):
        return topics
    if choice.schema or choice.spec or choice.message:
        return load_tool(choice, samples, note)
    if choice.tool and project_of(choice):
        try:
            return load_tool(choice, samples, note)
        except NoSuchTool:
            from prototab.api.offers import is_on_offer

            if not is_on_offer(choice.tool):
                raise
    elif not choice.tool and _is_in_a_project():
        return _own_or_known(choice, samples, note)
    # A package has no readers of containers.
    return _on_offer(choice, samples, note, with_packages=samples.column is None)


def _is_in_a_project() -> bool:
    if not Path("pyproject.toml").is_file():
        return False
    from prototab.project.settings import is_project

    return is_project(Path())


def _own_or_known(
    choice: Choice, samples: Samples, note: Callable[[str], None]
) -> Loaded | Installed:
    """A known format takes what the project's messages do not wholly account for."""
    from prototab.api.schemas import load_schema
    from prototab.infer.formats import is_accounted_for

    fits = (is_accounted_for(s, load_schema(())[0].messages) for s in samples if not s.is_empty)
    if (is_own := next(fits, None)) is False:
        with suppress(ConversionError):
            return _on_offer(choice, samples, note, with_packages=False)
    try:
        return load_tool(choice, samples, note)
    except ConversionError as error:
        if is_own is None:
            raise
        advice = "if it is of another schema, give --schema, or see `prototab inspect FILE`"
        raise ConversionError(f"{error}; {advice}") from None


def _on_offer(
    choice: Choice, samples: Samples, note: Callable[[str], None], with_packages: bool
) -> Loaded | Installed:
    from prototab.api.assigning import assign

    offers, jobs, is_installed = assign(samples, choice.tool, note, with_packages)
    if is_installed and choice.shape != "tables":
        raise fault(None, "--shape needs a schema", f"give --schema {offers[0].package}")
    if is_installed:
        return Installed(offers[0].package, [offer.name for offer in offers])
    if choice.shape != "tables" and not choice.tool:
        schemas = list(dict.fromkeys(FORMATS / offer.package for offer in offers))
        message = offers[0].input if len(offers) == 1 else None
        return load_tool(choice._replace(schema=schemas, message=message), samples, note)
    offers = [offer for offer in offers if choice.table in offer.tables] or offers
    registries = {}
    for offer in offers:
        own = choice._replace(schema=[FORMATS / offer.package], tool=offer.name)
        registries[offer.name] = load_tool(own, samples, note).tools

    def is_kept(job: Job | Failure) -> bool:
        return isinstance(job, Failure) or job.tool in registries

    kept = {name: list(filter(is_kept, own)) for name, own in jobs.items()}
    return Loaded(_Joined(registries), (), cache.Sources(), jobs=kept)


class _Joined(Registry):
    """Tools that were each compiled as a package of their own."""

    def __init__(self, registries: Mapping[str, Registry]) -> None:
        super().__init__("prototab", [own._entries[name] for name, own in registries.items()])
        self._registries = registries

    def _module(self, name: str) -> str:
        return self._registries[name]._module(name)
