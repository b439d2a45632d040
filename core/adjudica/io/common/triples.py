"""Triples as JSON and tables spell them: an object with three usual keys, or a list of three."""

from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from itertools import chain
from typing import Any, NamedTuple

from adjudica.io.cells import VERBATIM
from adjudica.io.common.events import BAD_EVENT, UnreadableError
from adjudica.io.common.json_events import RoleFiller, ValueReader
from adjudica.io.common.tables import header_key
from adjudica.io.files import File
from adjudica.io.options import Layout
from adjudica.model.event import OBJECT, SUBJECT, Argument, Event

RELATIONSHIPS = "relationships"
"""A graph's edges. Only there are a source and a target a triple's ends, and no event's actors."""
TRIPLE_LISTS = ("triples", "triplets", "relations", RELATIONSHIPS)
"""The usual names of a list of triples."""
RELATIONS = "relations"
"""The value of --each that chooses the relations of a format that also holds events."""

_RELATION_KEYS = ("relation", "rel", "predicate", "relationtype")
_EDGE_NAMES = (*_RELATION_KEYS, "relationship", "relationshiptype", "type", "label", "description")
_KEYS = (
    (("subject", "sub", "subj"), _RELATION_KEYS, ("object", "obj")),
    (("head",), (*_RELATION_KEYS, "type", "label"), ("tail",)),
)
TRIPLE_KEYS = frozenset(key for form in _KEYS for keys in form for key in keys)
"""Every usual name of a triple's part, as a `header_key`."""


class TripleParts(NamedTuple):
    """The three parts of a triple, as the file has them."""

    subject: Any
    relation: Any
    object: Any


def chooses_relations(file: File, layout: Layout) -> bool:
    """Say whether the user asks for the relations of a format that also holds events."""
    return layout.each == RELATIONS and not (layout.roles or file.is_legacy)


def triple_parts(value: object) -> TripleParts | None:
    """Return the parts of a value that has the form of a triple."""
    if isinstance(value, dict):
        keys = _triple_keys(tuple(value))
        return TripleParts(*(value[key] for key in keys)) if keys else None
    if isinstance(value, list) and len(value) == 3 and isinstance(value[1], str):
        return TripleParts(*value)
    return None


def has_triples(values: Iterable[object]) -> bool:
    """Say whether any value is a triple of words, and not one of offsets or entities' numbers."""
    return any(
        parts and isinstance(parts.subject, str | dict) for parts in map(triple_parts, values)
    )


def find_triple_list(rows: Sequence[Mapping[str, object]]) -> str | None:
    """Return the usual key under which some records list their triples."""
    for key in TRIPLE_LISTS:
        lists = [listed for row in rows if isinstance(listed := row.get(key), list)]
        if key == RELATIONSHIPS:
            lists = [[*map(edge_as_triple, listed)] for listed in lists]
        # Many formats of spans have an empty list of relations.
        if has_triples(chain(*lists)) or (
            lists and key not in (RELATIONS, RELATIONSHIPS) and not any(lists)
        ):
            return key
    return None


def edge_as_triple(edge: object) -> object:
    """Respell an edge with a source and a target, as GraphRAG and LangChain write it."""
    if not isinstance(edge, dict):
        return edge
    fields: dict[str, object] = {header_key(key): value for key, value in edge.items()}
    name = next((key for key in _EDGE_NAMES if key in fields), None)
    if not (name and {"source", "target"} <= fields.keys()):
        return edge
    subject, object_ = (_node_words(fields[end]) for end in ("source", "target"))
    scores: dict[str, object] = {
        key: fields[key] for key in ("score", "confidence") if key in fields
    }
    return {"subject": subject, "relation": fields[name], "object": object_, **scores}


def _node_words(node: object) -> object:
    """LangChain's node has its words as its id."""
    if isinstance(node, dict) and "text" not in node:
        return node.get("name") or node.get("id", node)
    return node


def parse_triple(values: ValueReader, value: object, score: float | None = None) -> Event | None:
    """Return a value as a triple, or None if all its parts are blank."""
    if (parts := triple_parts(value)) is None:
        raise UnreadableError(
            f"{BAD_EVENT}: {value!r:.40} is not a subject, a relation and an object"
        )
    if isinstance(parts.subject, int) and isinstance(parts.object, int):
        raise UnreadableError(f"{BAD_EVENT}: {value!r:.40} has numbers in the place of words")
    subject, object_ = (
        _filler(values, parts.subject, SUBJECT),
        _filler(values, parts.object, OBJECT),
    )
    if names := ValueReader("", VERBATIM).fillers(parts.relation):
        return triple(subject, names[0][0], object_, score)
    if subject[0] or object_[0]:
        raise UnreadableError(f"{BAD_EVENT}: the triple has no relation")
    return None


def triple(
    subject: RoleFiller, relation: str, object_: RoleFiller, score: float | None = None
) -> Event:
    """Return the event that stands for a triple."""
    return Event(relation, (Argument(SUBJECT, *subject), Argument(OBJECT, *object_)), score=score)


def _filler(values: ValueReader, value: object, role: str) -> RoleFiller:
    """Return a subject or object. It may be empty, as the object of "he resigned" is."""
    first, *others = values.fillers(value, role) or [("", None)]
    if others:
        raise UnreadableError(f"{BAD_EVENT}: the triple has more than one {role}")
    return first


@lru_cache(maxsize=256)
def _triple_keys(keys: tuple[str, ...]) -> list[str] | None:
    by_name = {header_key(key): key for key in reversed(keys)}
    for form in _KEYS:
        found = [next((by_name[n] for n in names if n in by_name), "") for names in form]
        if all(found):
            return found
    return None
