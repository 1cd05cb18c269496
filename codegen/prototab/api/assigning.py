"""Gives each file to a tool on offer, when the caller names no schema."""

from collections.abc import Callable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from prototab.api.offers import Source, installed_packages, known_formats
from prototab.app.catalog import Catalog, files_below
from prototab.app.console import path_text, some_of
from prototab.app.jobs import Failure, Job
from prototab.infer import formats
from prototab.infer.formats import Candidate, Offer
from prototab.infer.samples import Sample, Samples
from prototab.runtime.errors import ConversionError
from prototab.runtime.inputs import Inferred, file_kinds
from prototab.runtime.inputs.content import CHUNK, Content
from prototab.runtime.inputs.field_names import folded_names
from prototab.runtime.places import Place, place_of
from prototab.runtime.registry import Entry, Registry
from prototab.schemas.diagnostics import fault, suggest
from prototab.schemas.messages import listed

_TOO_SHORT_TO_TELL = 128
_FIELDS_OF_A_LIKENESS = 16
_BYTES_TO_FIND_A_CUT = 2**24


class Assignment(NamedTuple):
    offers: Sequence[Offer]
    """Those that have a file. They are of known formats, or all of one installed package."""
    jobs: dict[str, list[Job | Failure]] = {}
    """For each input, unless an installed package is to read them."""
    is_installed: bool = False


def assign(
    samples: Samples, tool: str | None, note: Callable[[str], None], with_packages: bool = True
) -> Assignment:
    """Raises ConversionError if no file has a tool."""
    packages, warnings = installed_packages() if with_packages else ([], [])
    for warning in warnings:
        note(warning)
    chooser = _Chooser(samples, packages)
    named = chooser.named(tool) if tool else None
    if named and not chooser.is_format(named):
        return Assignment([named], is_installed=True)
    found = {name: chooser.of_input(name, named) for name in samples.inputs}
    offers = list(chooser.chosen)
    if not (offers or named):
        failures = [each for own in found.values() for each in own if isinstance(each, Failure)]
        raise chooser.problem or ConversionError(f"{failures[0].place}: {failures[0].cause}")
    if len({"" if chooser.is_format(each) else each.package for each in offers}) > 1:
        names = listed([chooser.name_of(each) for each in offers])
        raise ConversionError(f"the files are for several packages; choose with --tool: {names}")
    if not named:
        note(f"read as {listed([chooser.name_of(each) for each in offers])}")
    if offers and not chooser.is_format(offers[0]):
        return Assignment(offers, is_installed=True)
    if chooser.passed_over:
        note(f"passed over what is of no known format: {some_of(chooser.passed_over)}")
    return Assignment([named] if named else offers, found)


class _Chooser:
    def __init__(self, samples: Samples, packages: Sequence[Source]) -> None:
        self._samples, self._packages = samples, packages
        self._sources = [*known_formats(), *packages]
        self._offers = [offer for source in self._sources for offer in source.offers]
        entries = [Entry(str(at), "", offer.files) for at, offer in enumerate(self._offers)]
        self._names = Catalog(Registry("", entries), None)
        self.chosen: dict[Offer, None] = {}
        self.passed_over: list[str] = []
        self.problem: OSError | None = None

    def is_format(self, offer: Offer) -> bool:
        return any(offer is each for source in known_formats() for each in source.offers)

    def name_of(self, offer: Offer) -> str:
        return offer.name if self.is_format(offer) else f"{offer.package}.{offer.name}"

    def named(self, tool: str) -> Offer:
        found = [offer for offer in self._offers if offer.is_called(tool)]
        if not found:
            hint = suggest(tool, (offer.name for offer in self._offers))
            hint = hint or "see `prototab list`, or give a project's folder as --schema"
            raise fault(None, f"there is no tool `{tool}`", hint)
        if len(found) > 1:
            names = listed([f"{offer.package}.{offer.name}" for offer in found])
            raise fault(None, f"`{tool}` may be {names}", "write the full name")
        return found[0]

    def of_input(self, name: str, named: Offer | None) -> list[Job | Failure]:
        place = Job("", [place_of(name)]).place
        try:
            if not (self._samples.has_paths and place_of(name).is_dir()):
                offers = [named] if named else self._of_file(name)
                return [*self._jobs(place_of(name), offers)]
            if jobs := list(self._of_folder(place_of(name), named)):
                return [*jobs]
            what = f"for {named.name}" if named else f"of a known format; {_advice('FILE')}"
            return [Failure(place, f"no file in this folder is {what}")]
        except (ValueError, OSError) as error:
            self.problem = self.problem or (error if isinstance(error, OSError) else None)
            return [Failure.of(place_of(name), error)]

    def _of_file(self, name: str) -> list[Offer]:
        sample, path = self._samples.of_name(name), place_of(name)
        by_name = self._by_name(path, False) or self._by_name(path, True)
        # A package opens its files itself, so it cannot have what was seen of a pipe.
        if name in self._samples.opened:
            return self._told(sample, [], self._marked_formats) or self._refuse(sample, name, [])
        offers = self._told(sample, by_name, self._marked)
        if not offers and by_name and _is_only_begun(sample, by_name[0]):
            offers = by_name[:1]
        if not offers:
            unmarked = [c for each in self._packages for c in each.candidates if not c.offer.marks]
            offers = self._only(formats.recognise(sample, unmarked))
        return offers or self._refuse(sample, name, by_name)

    def _of_folder(self, folder: Place, named: Offer | None) -> Iterator[Job]:
        found: dict[Place, list[Offer]] = {}
        seen: set[Offer] = {named} if named else set()
        for path in (each for each in files_below(folder) if each.is_file()):
            by_name = self._by_name(path, False)
            # Shards are many, and each is held to its tool as it is read.
            if not (offers := [each for each in by_name if each in seen][:1]):
                offers = self._told(self._samples.of_name(str(path)), by_name, self._marked)
            seen.update(() if named else offers)
            found[path] = offers
        for path, offers in found.items():
            # A file that is damaged, or has only just been started, is not passed over.
            by_name = self._by_name(path, False)
            offers = offers or [each for each in by_name if each in seen][:1]
            if (
                not offers
                and by_name
                and _is_only_begun(self._samples.of_name(str(path)), by_name[0])
            ):
                offers = by_name[:1]
            if not (offers or named):
                self.passed_over.append(path_text(path))
            yield from self._jobs(path, [each for each in offers if named in (None, each)])

    def _told(self, sample: Sample, by_name: list[Offer], marked: list[Candidate]) -> list[Offer]:
        """The content decides, unless a package reads that very message from files of this name."""
        found = formats.recognise(sample, marked)
        messages = {each.offer.input for each in found}
        own = [each for each in by_name if not self.is_format(each)]
        own = [each for each in own if not found or each.input in messages]
        if len(own) > 1:
            raise self._several(own)
        return own or self._only(found)

    def _only(self, found: Sequence[Candidate]) -> list[Offer]:
        offers = [each.offer for each in found]
        is_one_each = len({each.input for each in offers}) == len(offers)
        if len(offers) > 1 and not (is_one_each and all(map(self.is_format, offers))):
            raise self._several(offers)
        return offers

    def _several(self, offers: Sequence[Offer]) -> ConversionError:
        names = listed([f"{each.package}.{each.name}" for each in offers])
        return ConversionError(f"several tools read it; choose with --tool: {names}")

    def _by_name(self, path: Place, loosely: bool) -> list[Offer]:
        matches = self._names.matches(path, loosely) if self._samples.has_paths else []
        best = (match.tool for match in matches if match.specificity == matches[0].specificity)
        return [self._offers[int(at)] for at in dict.fromkeys(best)]

    @cached_property
    def _marked_formats(self) -> list[Candidate]:
        return [each for source in known_formats() for each in source.candidates]

    @cached_property
    def _marked(self) -> list[Candidate]:
        with_marks = (each for each in self._packages if any(o.marks for o in each.offers))
        installed = (c for each in with_marks for c in each.candidates if c.offer.marks)
        return [*self._marked_formats, *installed]

    def _jobs(self, path: Place, offers: Sequence[Offer]) -> Iterator[Job]:
        self.chosen.update(dict.fromkeys(offers))
        if len(offers) > 1:
            self._samples.keep(str(path))
        for offer in offers:
            yield Job(offer.name, [path], inferred=self._limits(offer, offers))

    def _limits(self, offer: Offer, together: Sequence[Offer]) -> Inferred | None:
        """What keeps the records of a format's other tools out of this one's tables."""
        kin = [each for each in self._marked_formats if each.offer.package == offer.package]
        if not (own := next((each.message for each in kin if each.offer is offer), None)):
            return None
        others = [each for each in kin if each.offer is not offer]
        foreign = {
            (own.full_name, number): f"{message.full_name}; read it with --tool {other.name}"
            for other, message in others
            for number in formats.further_fields(own, message)
        }
        names = {message.full_name: folded_names(message) for _, message in others}
        read_too = [each.input for each in together]
        return Inferred(is_named=True, others=names, read_too=read_too, foreign=foreign)

    def _refuse(self, sample: Sample, name: str, by_name: Sequence[Offer]) -> list[Offer]:
        head = sample.content.peek(CHUNK) if isinstance(sample.content, Content) else b""
        cause = file_kinds.what_else(head) or "this is none of the formats in `prototab list`"
        alike = by_name[:1]
        if found := formats.weigh(sample, [each.message for each in self._marked_formats]):
            if isinstance(sample.content, Content):
                unpacked = found.layers.unpacked(sample.content.preview())
                unpacked.peek(_BYTES_TO_FIND_A_CUT)
                cause = str(unpacked.cut_short or cause)
            likely = (r for r in found.readings if r.fields > _FIELDS_OF_A_LIKENESS and r.fault)
            messages = [reading.message for reading in likely if not reading.unknown]
            alike = [c.offer for c in self._marked_formats if c.message in messages] or alike
        damaged = f"; if it is damaged, --tool {alike[0].name} tells where" if alike else ""
        shown = name if self._samples.has_paths and name not in self._samples.opened else "FILE"
        raise ConversionError(f"{cause}; {_advice(shown)}{damaged}")


def _advice(file: str) -> str:
    return f"name its schema with --schema, or see what it holds with `prototab inspect {file}`"


def _is_only_begun(sample: Sample, offer: Offer) -> bool:
    """Whether it is empty, or so short that only the tool's own framing can judge it."""
    most = _TOO_SHORT_TO_TELL if offer.framing else 0
    return isinstance(sample.content, Content) and len(sample.content.peek(most + 1)) <= most
