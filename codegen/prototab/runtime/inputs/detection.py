"""Tells how an input is framed, by reading its start in each way."""

from collections.abc import Sequence
from itertools import islice

from google.protobuf.message import Message
from google.protobuf.unknown_fields import UnknownFieldSet

from . import binary, wire
from .content import CHUNK, MAX_BYTES, Content, of_bytes
from .forms import Form, NoKnownField
from .framings import split
from .parts import BadRecord, Truncated
from .request import Input

WINDOW = CHUNK
_WIDEST_WINDOW = 2**28
_RECORDS_TRIED = 12
_FIELDS_TRIED = 64
_SHORT = 1024
_BEYOND_CHANCE = 3
"""So many good records come from no wrong framing."""


class Trial:
    """What one framing makes of the start of an input."""

    empty: int = 0
    foreign: int = 0
    """Records with unknown fields alone."""
    bad: int = 0
    cut: bool = False
    """Whether it ends inside a record that looks right so far."""
    unfinished: bool = False
    """Whether a good record goes on after the window."""
    unknown_fields: bool = False
    unknown_bytes: int = 0
    irregular: bool = False
    """Whether protobuf would have written a record in another way."""
    odd_strings: bool = False

    def __init__(self, framing: str, good: int = 0) -> None:
        self.framing = framing
        self.good = good
        """Records with a known field, one that goes on after the window included."""

    @property
    def tried(self) -> int:
        return self.good + self.foreign + self.bad

    @property
    def fits(self) -> bool:
        return not self.bad and bool(self.good or not self.foreign)

    @property
    def flaws(self) -> tuple[bool, ...]:
        return self.unknown_fields, self.irregular, self.odd_strings

    @property
    def convincing(self) -> bool:
        return self.fits or self.good >= _BEYOND_CHANCE


class Ambiguous(ValueError):
    def __init__(self, trials: Sequence[Trial]) -> None:
        names = " or ".join(trial.framing for trial in trials)
        what = "the input" if any(trial.good for trial in trials) else "the input, all zeros,"
        super().__init__(f"{what} may be framed as {names}; say which with --framing or framing=")


def detect(input_: Input, content: Content) -> Trial:
    """The best of the binary framings, which may not fit either."""
    if content.peek(8)[4:] == bytes(4):
        from .framings.tfrecord import starts_tfrecord

        if starts_tfrecord(content.peek(12)):
            return Trial("tfrecord", good=_BEYOND_CHANCE)
    size = WINDOW
    while True:
        trials = _trials(input_, content, size)
        rivals = _best(input_, trials)
        # Records that are longer than the window may be told apart further on.
        undecided = len(rivals) > 1 and any(trial.unfinished for trial in rivals)
        if not undecided or size >= _WIDEST_WINDOW:
            break
        size *= 8
    # Zeros are more likely a damaged message than a stream of nothing.
    if not input_.many and rivals[0].fits and not any(trial.good for trial in rivals):
        return trials[0]
    if len(rivals) > 1:
        raise Ambiguous(rivals)
    return rivals[0]


def _trials(input_: Input, content: Content, size: int) -> list[Trial]:
    head = content.peek(size + 1)
    single = trial_of(input_, "single", content, size)
    # In a short input, a string can swallow a stream's next length by chance.
    odd = single.odd_strings and len(head) < _SHORT
    whole = len(head) <= size and not (single.unknown_fields or single.irregular or odd)
    if not input_.many and single.fits and whole:
        return [single]
    framings = ["varint", "be32", "le32", "grpc"]
    # A first index from 8 is a message four levels deep, and far more likely a field's tag.
    if head[:1] == b"\0" and head[5:6] < b"\x08":
        framings.append("confluent")
    # Beside what starts as just the one message that is expected, bad records count for little.
    expected = not input_.many and single.fits and not any(single.flaws)
    patience = _BEYOND_CHANCE if expected else _RECORDS_TRIED
    return [single, *(trial_of(input_, framing, content, size, patience) for framing in framings)]


def _best(input_: Input, trials: list[Trial]) -> list[Trial]:
    """More than one if they cannot be told apart."""
    usual = "varint" if input_.many else "single"
    if fixed := [t for t in trials if t.framing in ("be32", "le32", "grpc") and t.good]:
        # The zeros of a short length pass for empty records, or for part of Confluent's header.
        best = max(fixed, key=lambda trial: (trial.fits, trial.good))
        mimics = [
            trial
            for trial in trials
            if (trial.framing == "confluent" or (trial.framing == "varint" and trial.empty > 2))
            and (trial.good <= best.good or (best.good > 1 and not trial.fits))
        ]
        fitting = [trial for trial in mimics if trial.fits and trial.good]
        if fitting and best.good == 1 and (best.empty or not best.fits):
            return [best, *fitting]
        trials = [trial for trial in trials if trial not in mimics]
    if any(t.framing == "varint" and t.fits and t.good and not t.unknown_fields for t in trials):
        # Lengths that add up are the better evidence.
        trials = [trial for trial in trials if trial.framing != "confluent"]
    fitting = [trial for trial in trials if trial.fits]
    exact = [trial for trial in fitting if trial.good and not trial.unknown_fields]
    most = max(fitting if exact else [*fitting, *trials], key=lambda trial: trial.good)
    if most.good >= _BEYOND_CHANCE and not (most.irregular and len(exact) > 1):
        return [most]
    if not fitting:
        return [max(trials, key=lambda t: (t.good + t.cut, t.framing == usual, -t.empty))]
    fewest = min(trial.flaws for trial in fitting)
    rivals = [trial for trial in fitting if trial.flaws == fewest]
    # A damaged stream can pass for one message with odd fields.
    damaged = [trial for trial in trials if trial.good and trial.flaws < fewest]
    if input_.many and damaged and all(trial.framing == "single" for trial in rivals):
        return damaged[:1]
    if any(fewest) or not input_.many:
        least = min(trial.unknown_bytes for trial in rivals)
        return [t for t in rivals if t.framing == usual and t.unknown_bytes == least] or rivals
    return rivals


def trial_of(
    input_: Input,
    framing: str,
    content: Content,
    size: int = WINDOW,
    patience: int = _RECORDS_TRIED,
) -> Trial:
    """It gives up at `patience` bad records, unless one was good."""
    head = content.peek(size + 1)
    head, ended = head[:size], len(head) <= size
    trial = Trial(framing)
    if framing == "single":
        forms = [*input_.containers, *input_.forms]
        if ended:
            _try_record(trial, forms, head)
            trial.cut = bool(trial.bad) and any(binary.ends_early(form, head) for form in forms)
        else:
            _try_start(trial, forms, head, content.size or MAX_BYTES)
        return trial
    for part in split(framing, of_bytes(head)):
        if isinstance(part, Truncated) and part.length <= MAX_BYTES:
            start = Trial(framing) if ended or part.length > (content.size or MAX_BYTES) else trial
            _try_start(start, input_.forms, part.start, part.length)
            if start is not trial:
                trial.bad, trial.cut = trial.bad + 1, bool(start.good)
        elif isinstance(part, BadRecord):
            trial.bad += 1
        else:
            trial.empty += part.count(b"")
            for record in islice(filter(None, part), _RECORDS_TRIED - trial.tried):
                _try_record(trial, input_.forms, record)
                if trial.bad >= patience and not trial.good:
                    return trial
        if trial.tried >= _RECORDS_TRIED:
            break
    return trial


def _try_record(trial: Trial, forms: Sequence[Form], record: bytes) -> None:
    try:
        message = binary.best_fit(forms, record)[1]
    except NoKnownField:
        trial.foreign += 1
        trial.unknown_fields = True
    except ValueError:
        trial.bad += 1
    else:
        trial.good += 1
        # A few records say enough of that.
        if trial.good < _BEYOND_CHANCE:
            _note_flaws(trial, message, record)


def _note_flaws(trial: Trial, message: Message, record: bytes) -> None:
    parts = binary.sample(message)
    trial.unknown_fields |= any(map(UnknownFieldSet, parts))
    trial.irregular |= len(message.SerializePartialToString()) != len(record)
    trial.odd_strings |= any(map(binary.oddities, parts))
    if trial.unknown_fields:
        message.DiscardUnknownFields()
        trial.unknown_bytes += len(record) - len(message.SerializePartialToString())


def _try_start(trial: Trial, forms: Sequence[Form], start: bytes, length: int) -> None:
    """Judges a record of which only the start is at hand."""
    try:
        end = wire.whole_fields(start, length, _FIELDS_TRIED)
        tag, after = wire.varint(start, end)
    except ValueError:
        trial.bad += 1
        return
    whole = Trial(trial.framing)
    if end:
        _try_record(whole, forms, start[:end])
    fields = (form.message.DESCRIPTOR.fields_by_number.get(tag >> 3) for form in forms)
    known = after <= len(start) and any(field and binary.takes(field, tag & 7) for field in fields)
    trial.unknown_fields |= whole.unknown_fields or (after <= len(start) and not known)
    trial.irregular |= whole.irregular
    trial.odd_strings |= whole.odd_strings
    # The part of a container that is at hand may lack the field that holds the input.
    if whole.bad and not (known and len(forms) > 1):
        trial.bad += 1
    elif whole.good or known:
        trial.good += 1
        trial.unfinished = True
    elif start:
        trial.foreign += 1
