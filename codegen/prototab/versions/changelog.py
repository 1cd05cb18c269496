"""A list of changes as text, Markdown or JSON, and the changelog."""

import itertools
import json
from collections.abc import Iterable, Iterator, Sequence
from typing import get_args

from prototab.compiler.backends import escape
from prototab.compiler.resources import NOTICE
from prototab.project.rules import Audience, Bump, Change
from prototab.versions.contract.model import Comparison

_CHANGELOG_HEADINGS = {
    "major": "Breaking changes",
    "minor": "Additions and deprecations",
    "patch": "Other changes",
    "unstable": "Breaking changes in unstable packages",
    "waived": "Waived changes",
}
_UNSEEN = ("reservation-added", Bump.PATCH)


def as_text(comparison: Comparison, title: str, notes: Sequence[str] = ()) -> str:
    lines = [title, *(f"Note: {note}" for note in notes), ""]
    for heading, changes in _groups(comparison.changes):
        lines.append(f"{heading}:")
        for change in changes:
            tags = "; ".join(filter(None, [change.rule, _breaks([change])]))
            lines.append(f"  {escape.comment(f'{change.subject}: {_words(change)}')} [{tags}]")
        lines.append("")
    return "\n".join([*lines, f"{_summary(comparison)} Verdict: {comparison.bump}", ""])


def as_markdown(comparison: Comparison, title: str, notes: Sequence[str] = ()) -> str:
    lines = [f"## {escape.markdown(title)}", ""]
    for note in notes:
        lines += [f"> {escape.markdown(note)}", ""]
    for heading, changes in _groups(comparison.changes):
        items = (f"{_item(change)} (`{change.rule}`)" for change in changes)
        lines += [f"### {heading.capitalize()}", "", *items, ""]
    return "\n".join([*lines, f"{_summary(comparison)} Verdict: **{comparison.bump}**", ""])


def as_json(comparison: Comparison) -> str:
    changes = [
        {
            "rule": change.rule,
            "subject": change.subject,
            "bump": str(change.bump),
            "breaks": change.breaks,
            "message": change.message,
            **({"waived": change.waived} if change.waived else {}),
            **({"unstable": True} if change.unstable else {}),
        }
        for change in comparison.changes
    ]
    return json.dumps({"bump": str(comparison.bump), "changes": changes}, indent=2) + "\n"


def release_notes(comparison: Comparison) -> str:
    """A release's entry in the changelog."""
    visible = [change for change in comparison.changes if (change.rule, change.bump) != _UNSEEN]
    sections = [
        "\n".join([f"### {_CHANGELOG_HEADINGS[heading]}", "", *map(_item, changes)])
        for heading, changes in _groups(visible)
    ]
    return "\n\n".join(sections) or "No visible changes."


def changelog(entries: Sequence[tuple[str, str]]) -> str:
    """From each release's version and notes, oldest first."""
    sections = [f"## {version}\n\n{notes}".strip() for version, notes in reversed(entries)]
    return "\n\n".join([f"<!-- {NOTICE} -->\n# Changelog", *sections]) + "\n"


def _groups(changes: Iterable[Change]) -> Iterator[tuple[str, Iterator[Change]]]:
    ordered = sorted(changes, key=lambda change: (bool(change.waived), change.unstable))
    return itertools.groupby(ordered, _heading)


def _heading(change: Change) -> str:
    return "waived" if change.waived else "unstable" if change.unstable else str(change.bump)


def _words(change: Change) -> str:
    return f"{change.message} (waived: {change.waived})" if change.waived else change.message


def _item(change: Change) -> str:
    subject = escape.comment(change.subject)
    named = escape.markdown(subject).replace("`", "\\`") if "`" in subject else f"`{subject}`"
    words = escape.markdown(escape.comment(_words(change)))
    return "; ".join(filter(None, [f"- {named}: {words}", _breaks([change])]))


def _breaks(changes: Iterable[Change]) -> str:
    broken = {audience for change in changes for audience in change.breaks}
    names = ", ".join(audience for audience in get_args(Audience) if audience in broken)
    return f"breaks {names}" if names else ""


def _summary(comparison: Comparison) -> str:
    count = len(comparison.changes)
    broken = _breaks(change for change in comparison.changes if change.bump == Bump.MAJOR)
    counted = "1 change" if count == 1 else f"{count or 'No'} changes"
    return f"{counted}; {broken}." if broken else f"{counted}."
