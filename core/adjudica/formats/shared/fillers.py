"""The many ways in which JSON says what fills a role."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from adjudica.formats.shared.cells import as_text, quoted_words
from adjudica.formats.shared.events import BAD_EVENT, UNTYPED, UnreadableError, span_at
from adjudica.model.event import Argument, Event, Trigger
from adjudica.model.span import Span

WORDS = ("text", "value", "mention", "name", "word", "span", "argument", "entity", "argument_text")
"""The keys under which an object keeps its words, best first."""
_STARTS = ("start", "begin", "start_char", "char_start", "start_offset", "offset")
_ENDS = ("end", "end_char", "char_end", "end_offset")
_ROLES = ("role", "role_type", "argument_role", "label", "type", "name")
RoleFiller = tuple[str, Span | None]


def fillers(value: object, text: str) -> Iterator[RoleFiller]:
    """The words in a string, in an object with text and offsets, or in lists of either."""
    if isinstance(value, list):
        for each in value:
            yield from fillers(each, text)
    elif isinstance(value, dict):
        yield from _of_object(value, text)
    elif words := quoted_words(as_text(value), text):
        yield words, None


def trigger_of(value: object, text: str) -> Trigger | None:
    """A trigger in several parts is one, with gaps."""
    parts = list(fillers(value, text))
    ranges = sorted({span.extent for _, span in parts if span})
    span = Span(tuple(ranges)) if len(ranges) == len(parts) else None
    if span:
        parts.sort(key=lambda part: part[1] or span)
    return Trigger(" ".join(words for words, _ in parts), span) if parts else None


def arguments_of(value: object, text: str) -> Iterator[Argument]:
    """From an object of roles, or a list of objects that each name theirs."""
    if isinstance(value, dict):
        for role, filled in value.items():
            yield from _filling(role, filled, text)
    elif isinstance(value, list):
        for each in value:
            yield from _listed(each, text)
    elif value not in (None, ""):
        raise UnreadableError(f"{BAD_EVENT}: its arguments are {value!r:.40}, with no roles")


def _listed(value: object, text: str) -> Iterator[Argument]:
    if not isinstance(value, dict):
        raise UnreadableError(f"{BAD_EVENT}: the argument {value!r:.40} has no role")
    key = next((key for key in _ROLES if isinstance(value.get(key), str)), None)
    if key is None and value.keys().isdisjoint(WORDS):
        yield from arguments_of(value, text)
        return
    if key is None or not value[key].strip():
        raise UnreadableError(f"{BAD_EVENT}: the argument {value!r:.40} has no role")
    aliases = tuple(words for words, _ in fillers(value.get("aliases"), text))
    rest = {name: each for name, each in value.items() if name != key}
    antecedent = _antecedent(value.get("antecedent"), text)
    for each in _filling(value[key], rest, text, aliases):
        yield replace(each, antecedent=antecedent) if antecedent else each


def _antecedent(value: object, text: str) -> Span | None:
    has_place = isinstance(value, dict) and "start" in value
    return next((span for _, span in fillers(value, text)), None) if has_place else None


def _filling(
    role: str, value: object, text: str, aliases: tuple[str, ...] = ()
) -> Iterator[Argument]:
    if isinstance(value, list):
        for each in value:
            yield from _filling(role, each, text, aliases)
        return
    inner = _inner_event(value, text)
    trigger = inner and inner.trigger
    for words, span in [(trigger.text, trigger.span)] if trigger else fillers(value, text):
        if not role.strip():
            raise UnreadableError(f"{BAD_EVENT}: the argument {words!r:.40} has no role")
        yield Argument(role.strip(), words, span, aliases=aliases, nested=inner)


def _inner_event(value: object, text: str) -> Event | None:
    """An event that fills a role, for which its trigger stands."""
    if not isinstance(value, dict) or not value.keys().isdisjoint(WORDS):
        return None
    own = value["event"] if isinstance(value.get("event"), dict) else value
    if not (trigger := trigger_of(own.get("trigger"), text)):
        return None
    kind = as_text(_first(own, ("type", "event_type"))).strip() or UNTYPED
    return Event(kind, tuple(arguments_of(_first(own, ("arguments", "args")), text)), trigger)


def _of_object(value: Mapping[str, object], text: str) -> Iterator[RoleFiller]:
    match value.get("span"):
        case [int(), int()] as pair:
            value = {"start": pair[0], "end": pair[1], **value, "span": None}
    start, end = _first(value, _STARTS), _first(value, _ENDS)
    words = _first(value, WORDS)
    if isinstance(words, list) and isinstance(start, list) and len(words) == len(start):
        for each, its_start in zip(words, start, strict=True):
            yield from _of_object({"text": each, "start": its_start}, text)
    elif isinstance(words, str):
        if quoted_words(words, text):
            yield placed(text, words, offset(start), offset(end))
    elif words is not None:
        yield from fillers(words, text)
    elif (first := offset(start)) is not None and (last := offset(end)) is not None:
        if not 0 <= first < last <= len(text):
            raise UnreadableError(f"{BAD_EVENT}: there is no text at {first} to {last}")
        yield placed(text, text[first:last], first, last)
    elif value and value.keys().isdisjoint(WORDS):
        raise UnreadableError(f'{BAD_EVENT}: {value!r:.40} has no "text"')


def placed(text: str, words: str, start: int | None, end: int | None) -> RoleFiller:
    """Without the spaces around the words."""
    span, bare = span_at(text, words, start, end), words.strip()
    if span and bare != words:
        span = span_at(text, bare, span.extent[0] + words.index(bare))
    return bare, span


def _first(value: Mapping[str, object], keys: tuple[str, ...]) -> object:
    return next((value[key] for key in keys if value.get(key) is not None), None)


def offset(value: object) -> int | None:
    digits = as_text(value)
    return int(digits) if digits.removeprefix("-").isdecimal() and len(digits) < 13 else None
