"""Refusing events whose type, trigger or arguments seem to stand under keys that go unread."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from shlex import quote

from adjudica.base.errors import InputError, listing
from adjudica.io.cells import MAYBE_MISSING, MISSING
from adjudica.io.common.events import UNTYPED, EventContext
from adjudica.io.files import File

_NAMED_AS_TYPE = re.compile(r"(?i)type|label|class|categ|kind|relation|frame|^event$|^tag$")
_NO_VALUE = frozenset(["", *MISSING, *MAYBE_MISSING])
SampledEvents = Sequence[tuple[Mapping[str, object], str]]
"""Events as the file has them, each with its text."""


def check_unread_keys(
    file: File,
    context: EventContext,
    events: SampledEvents,
    unread: Sequence[str],
    lacking: Collection[str],
) -> None:
    """Refuse `unread` keys that may hold what the events are `lacking`, and note untyped events.

    The parts that can be lacking are "type", "trigger" and "arguments".
    """
    if not (file.options.ignore_unread or file.is_legacy):
        prefix = f"{file.owner}:" * bool(file.owner)
        quoted = [key for key in unread if _quotes_the_text(key, events)]
        labels = [key for key in unread if _NAMED_AS_TYPE.search(key)]
        if labels and "type" in lacking:
            raise _unread_error(
                file, "type", labels, f"--column {quote(f'{prefix}code={labels[0]}')}"
            )
        if quoted and "arguments" in lacking:
            roles = " ".join(f"--role {quote(f'{prefix}{key}={key}')}" for key in quoted[:6])
            roles += ", or a trigger with --column trigger=KEY" * ("trigger" in lacking)
            raise _unread_error(file, "arguments", quoted, roles)
        if quoted and "trigger" in lacking:
            option = f"--column {quote(f'{prefix}trigger={quoted[0]}')}"
            raise _unread_error(file, "trigger", quoted, option)
    if events and "type" in lacking:
        context.warn(
            "untyped-events",
            f'{file.path}: no type is given, so every event is an "{UNTYPED}". If the file has '
            "types, say where with --column code=WHERE.",
            "--column",
        )


def _unread_error(file: File, part: str, keys: Sequence[str], option: str) -> InputError:
    return file.error(
        f"its events have no {part} under a usual name, and {listing(keys, 6)} would go unread.",
        f"Say what is what, as with {option}. To do without, give --ignore-unread.",
    )


def _quotes_the_text(key: str, events: SampledEvents) -> bool:
    """Say whether most of a key's values are words from their event's text."""
    quoted = [
        words in text and words != text.strip() and _is_phrase(words)
        for event, text in events
        for words in _words_in(event.get(key))
    ]
    return 2 * sum(quoted) > len(quoted)


def _is_phrase(words: str) -> bool:
    """Rule out a number, which is in a text by chance, and a sentence that is given as evidence."""
    return not words.isdecimal() and len(words.split()) <= (2 if words.endswith(".") else 10)


def _words_in(value: object) -> Iterator[str]:
    if isinstance(value, dict):
        yield from _words_in(value.get("text", list(value.values())))
    elif isinstance(value, list):
        yield from (words for inner in value for words in _words_in(inner))
    elif isinstance(value, str) and value.strip() not in _NO_VALUE:
        yield value.strip()
