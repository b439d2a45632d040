"""Guessing where an unknown file keeps its events, from its keys and from what its text holds."""

import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import islice
from statistics import fmean
from typing import NamedTuple

from adjudica.analyses.inspect.findings import SampledPath, truncate
from adjudica.io.cells import CellCleaner, as_text
from adjudica.io.common.event_lists import is_answer_key, list_events
from adjudica.io.common.events import EventContext, UnreadableError
from adjudica.io.common.json_events import TEXT_KEYS, ValueReader
from adjudica.io.common.tables import header_key
from adjudica.io.events.records import (
    ANY_ROLE,
    RecordSource,
    find_events_path,
    resolve_paths,
    sample_events,
)
from adjudica.io.events.sides import marked_key
from adjudica.io.options import Layout
from adjudica.text.normalize import letters

_SAMPLE_VALUES = 2
_MAX_DEPTH = 7
_MAX_PATHS = 200


_SAMPLE_RECORDS = 2000
"""Enough to meet the rarer roles."""
_EVENTS = re.compile("event|extract|predict|relation|triple|frame|template")
_TYPE = re.compile("type|label|class|categor|kind|code|^event$")
_TRIGGER = re.compile("trigger|predicate|verb|anchor|^rel(ation)?$|^(text|mention|word)$")
_ACTOR = re.compile("source|target|actor|agent|subject|object|^arg|^who|victim")
_ID = re.compile("id$|key$|url$|^(file)?name$")
_PROMPT_KEYS = ("messages", "conversations", "prompt", "instruction", "examples")
"""Their turns and examples are no output."""
_NO_TEXT = re.compile("prompt|instruction|system|reason|explan|rational|thought|think|error")
_SENTENCE_WORDS = 4


class CandidateColumn(NamedTuple):
    """What one key of the events holds."""

    where: str
    name: str
    """Empty where there is no header."""
    values: Sequence[object]
    words: Sequence[str]
    quoted: float
    """The share of its words that stand in the text."""

    @property
    def in_text(self) -> bool:
        return self.quoted >= (0.4 if self.name else 0.2)


def child_path(path: str, key: str) -> str:
    """Return the JMESPath of a key under this path."""
    name = (
        key if re.fullmatch(r"[A-Za-z_]\w*", key, re.ASCII) else json.dumps(key, ensure_ascii=False)
    )
    return f"{path}.{name}" if path else name


def outline(records: RecordSource) -> list[SampledPath]:
    """List the paths or columns in the first records, each with sample values."""
    values: dict[str, dict[str, None]] = {}
    for entry in records.first:
        leaves = _leaves(entry.value, "") if records.headers is None else _cells(entry.value)
        for path, value in leaves:
            seen = values.setdefault(path, {})
            if len(seen) < _SAMPLE_VALUES and (text := " ".join(as_text(value).split())):
                seen[truncate(text)] = None
    headers = {str(n): header.strip() for n, header in enumerate(records.headers or (), 1)}
    paths = [SampledPath(path, headers.get(path), list(seen)) for path, seen in values.items()]
    return paths[:_MAX_PATHS]


def _cells(row: object) -> Iterator[tuple[str, object]]:
    if isinstance(row, dict):
        yield from ((key, cell) for key, cell in row.items() if key.isdecimal())


def _leaves(value: object, path: str, depth: int = 0) -> Iterator[tuple[str, object]]:
    if isinstance(value, dict) and depth < _MAX_DEPTH:
        for key, child in value.items():
            yield from _leaves(child, child_path(path, key), depth + 1)
    elif isinstance(value, list) and any(isinstance(child, dict) for child in value):
        for child in value:
            yield from _leaves(child, f"{path}[]", depth + 1)
    else:
        while isinstance(value, list) and len(value) < 2:
            value = value[0] if value else None
        yield path or "@", value


def propose_layouts(records: RecordSource, user_layout: Layout) -> Iterator[Layout]:
    """Yield untried layouts, the likeliest first. Each keeps what the user gave."""
    records = records._replace(first=list(islice(records.all(EventContext()), _SAMPLE_RECORDS)))
    for each in [user_layout.each] if user_layout.each else _event_list_paths(records):
        if layout := _guess_layout(records, Layout(each, user_layout.columns, user_layout.roles)):
            yield layout


def _event_list_paths(records: RecordSource) -> list[str | None]:
    """Return the paths that may lead to events. None stands for the record itself."""
    ranks: dict[str | None, tuple[int, int]] = {None: (1, 0)}
    for entry in records.first[:200]:
        for path, key, item in _nested_items(_record_fields(entry.value, records), ""):
            names = [header_key(name) for name in item] if isinstance(item, dict) else []
            signs = [bool(_EVENTS.search(key.lower()))] * 2 + ["event" in key.lower()]
            signs += [any(map(pattern.search, names)) for pattern in (_TYPE, _TRIGGER)]
            rank = sum(signs) - 3 * ("role" in names), -len(path)
            ranks[path] = max(rank, ranks.get(path, rank))
    return sorted(ranks, key=ranks.__getitem__, reverse=True)[:6]


def _nested_items(parts: Mapping[str, object], path: str) -> Iterator[tuple[str, str, object]]:
    for key, value in parts.items():
        here = child_path(path, key)
        if _is_gold(key) or key in _PROMPT_KEYS:
            continue
        if isinstance(value, str) and "{" in value[:200]:
            yield from ((here, "events", event) for event in list_events(value, False).values[:1])
        elif isinstance(value, dict) and here.count(".") < 5:
            yield from _nested_items(value, here)
        elif isinstance(value, list):
            for item in value[:5]:
                if isinstance(item, dict | list):
                    yield f"{here}[]" if "[" in here else here, key, item
                if isinstance(item, dict) and here.count(".") < 5:
                    yield from _nested_items(item, f"{here}[]")


def _record_fields(value: object, records: RecordSource) -> dict[str, object]:
    """Return a record's values by key, or else by number. A table's row has both."""
    if isinstance(value, list):
        return {str(number): cell for number, cell in enumerate(value, 1)}
    if not isinstance(value, dict):
        return {}
    return {k: v for k, v in value.items() if k and not (records.headers and k.isdecimal())}


def _guess_layout(records: RecordSource, user_layout: Layout) -> Layout | None:
    recognised = resolve_paths(records, user_layout).fields
    columns = dict(user_layout.columns)
    each = find_events_path(records, user_layout)
    pairs = sample_events(records, each)
    if "text" not in recognised and (text := _guess_text_path(records)):
        columns["text"] = text
    place = resolve_paths(records, Layout(user_layout.each, columns)).fields.get("text")
    texts = [_letters(place.find(*pair)) if place else "" for pair in pairs]
    keys = {key: None for entry in records.first for key in _record_fields(entry.value, records)}
    if "doc_id" not in recognised and (doc_id := next(filter(_is_document_id, keys), None)):
        columns["doc_id"] = doc_id
    placed = {name: place.where.stated for name, place in recognised.items()} | columns
    # An event's own "text" or "id" is free, though its record's key of that name is not.
    taken = {w for n, w in placed.items() if not (each and n in ("text", "doc_id"))}
    events = [{} if each and e is record else _record_fields(e, records) for e, record in pairs]
    candidates = [c for c in _candidate_columns(events, texts) if _may_be_part(c.where)]
    free = [c for c in candidates if c.where not in taken]
    if "code" not in recognised and (code := _guess_type(free)):
        columns["code"] = code.where
        free.remove(code)
    if "trigger" not in recognised and (trigger := _guess_trigger(free)):
        columns["trigger"] = trigger.where
        free.remove(trigger)
    is_dyad = "source" in recognised and "target" in recognised
    if "arguments" in recognised or is_dyad or user_layout.roles:
        return Layout(user_layout.each, columns, user_layout.roles)
    free += [c for c in candidates if c.where in (placed.get("source"), placed.get("target"))]
    roles = _guess_roles(free)
    # Without a text to find words in, only the names of the keys show that these are events.
    is_typed = bool({"code", "trigger"} & {*recognised, *columns})
    is_shown = any(column.in_text for column in free if column.where in roles.values())
    has_roles = roles and (is_shown or is_typed or ANY_ROLE in roles)
    has_trigger = "trigger" in {*recognised, *columns}
    return Layout(user_layout.each, columns, roles) if has_roles or has_trigger else None


def _is_gold(key: str) -> bool:
    return (mark := marked_key(key)) is not None and mark.side == "gold"


def _may_be_part(key: str) -> bool:
    """Rule out the gold, and a model's whole response, as parts of a system's event."""
    return not (_is_gold(key) or (is_answer_key(key) and not marked_key(key)))


def _may_be_text(where: str) -> bool:
    """Rule out a model's response, and what it was told or said about its work."""
    keys = where.replace('"', "").split(".")
    return not any(is_answer_key(key) or _NO_TEXT.search(key.lower()) for key in keys)


def _letters(value: object) -> str:
    return letters(" ".join(_filler_texts([value])))


def _is_document_id(key: str) -> bool:
    name = header_key(key)
    return bool(_ID.search(name) and re.match("doc|art|story|file|url|pm|sent|news|paper", name))


def _filler_texts(values: Iterable[object]) -> list[str]:
    texts: list[str] = []
    for value in values:
        with suppress(UnreadableError):
            texts += [words for words, _ in ValueReader("", CellCleaner()).fillers(value)]
    return texts


def _guess_text_path(records: RecordSource) -> str | None:
    """Return the path of the longest prose, which may be a string or tokens."""
    lengths: dict[str, list[int]] = {}
    for entry in records.first[:200]:
        parts = _record_fields(entry.value, records)
        inner = {
            child_path(child_path("", key), k): v
            for key, d in parts.items()
            if isinstance(d, dict)
            for k, v in d.items()
        }
        for where, value in (parts | inner).items():
            if isinstance(value, str) and "{" not in value[:200]:
                lengths.setdefault(where, []).append(len(value.split()) or len(value) // 2)
            elif isinstance(value, list) and all(isinstance(token, str) for token in value):
                lengths.setdefault(where, []).append(len(value) - 1)
    best = max(filter(_may_be_text, lengths), key=lambda at: sum(lengths[at]), default=None)
    return best if best and fmean(lengths[best]) >= _SENTENCE_WORDS - 1 else None


def _candidate_columns(
    events: Sequence[Mapping[str, object]], texts: Sequence[str]
) -> Iterator[CandidateColumn]:
    for key in {key: None for event in events for key in event if key.isprintable()}:
        pairs = [
            (event[key], text) for event, text in zip(events, texts, strict=True) if key in event
        ]
        is_quoted = [
            len(words) > 1 and _letters(words) in text
            for value, text in pairs[:300]
            for words in _filler_texts([value])
            if any(map(str.isalpha, words))
        ]
        values = [value for value, _ in pairs]
        name = "" if key.isdecimal() else header_key(key)
        yield CandidateColumn(
            key, name, values, _filler_texts(values), fmean(is_quoted) if is_quoted else 0
        )


def _guess_type(columns: Sequence[CandidateColumn]) -> CandidateColumn | None:
    """Pick the type's column by name, or as the one with a few labels that are not in the text."""
    labels = [
        c for c in columns if c.words and all(isinstance(v, str | int | None) for v in c.values)
    ]
    named = (c for c in labels if _TYPE.search(c.name) and not _ACTOR.search(c.name))
    unnamed = [
        c for c in labels if not (c.name or c.in_text) and all(w[0].isalpha() for w in c.words)
    ]
    return next(named, None) or min(unnamed, key=lambda c: len(set(c.words)), default=None)


def _guess_trigger(columns: Sequence[CandidateColumn]) -> CandidateColumn | None:
    """Pick the trigger's column by name, or as the numbered one most often in lower case."""
    quoted = [column for column in columns if column.in_text]
    most = max((len(column.words) for column in quoted), default=0)
    unnamed = [c for c in quoted if not c.name and len(c.words) > 0.9 * most and len(quoted) > 1]

    def verb_like(column: CandidateColumn) -> float:
        return fmean(words.islower() for words in column.words)

    best = max(unnamed, key=verb_like, default=None)
    named = (column for column in quoted if _TRIGGER.search(column.name))
    return next(named, best if best and verb_like(best) > 0.7 else None)


def _guess_roles(columns: Sequence[CandidateColumn]) -> dict[str, str]:
    roles: dict[str, str] = {}
    for column in columns:
        is_id = column.name == "id" or column.where.lower().endswith("_id")
        if _names_roles(column.values):
            roles.setdefault(ANY_ROLE, column.where)
        elif column.words and (column.in_text or _ACTOR.search(column.name)) and not is_id:
            plain = mark.name if (mark := marked_key(column.where)) else column.where
            name = re.sub(r"[:=\s]+", "_", plain) if column.name else f"Arg{len(roles) + 1}"
            roles[name] = column.where
    return roles


def _names_roles(values: Sequence[object]) -> bool:
    """Return whether values map roles to words, or are lists of objects with a role."""
    for value in values:
        if isinstance(value, dict) and value:
            has_words = any(map(str.isalpha, "".join(_filler_texts(value.values()))))
            return has_words and value.keys().isdisjoint((*TEXT_KEYS, "start"))
        if isinstance(value, list) and value and isinstance(value[0], dict):
            return any("role" in key for key in value[0])
    return False
