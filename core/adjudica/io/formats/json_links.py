"""The attributes, notes and links in Adjudica's own JSON Lines."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import count
from typing import cast, get_args

from adjudica.io.common.links import plain_relation
from adjudica.io.common.objects import JsonObject, as_word
from adjudica.io.common.revision import Revision
from adjudica.io.common.spans import RawEnd, RawLink, RawSpan
from adjudica.io.common.structure import is_plain_relation
from adjudica.model.link import Link, LinkKind
from adjudica.model.span import Attributes

RELATIONS, LINKS = "relations", "links"
DETAILS = ("attributes", "notes")
_END_KEYS = (
    ("from", "to"),
    ("head", "child"),
    ("head", "tail"),
    ("from_id", "to_id"),
    ("source", "target"),
)


def parse_details(holder: JsonObject) -> tuple[Attributes, Attributes]:
    """Return the attributes and the notes of a span or a link."""

    def pairs(named: object) -> Attributes:
        values = (
            (as_word(name), as_word(value))
            for name, held in (named.items() if isinstance(named, dict) else ())
            for value in (held if isinstance(held, list) else [held])
        )
        return tuple(sorted({pair for pair in values if pair[1]}))

    return pairs(holder.fields.get("attributes")), pairs(holder.fields.get("notes"))


def detail_fields(raw: RawSpan | RawLink) -> dict[str, object]:
    """Return the fields for any attributes and notes. A name with several values has a list."""
    fields: dict[str, object] = {}
    for field, pairs in zip(DETAILS, (raw.attributes, raw.notes), strict=True):
        if values := {name: [v for n, v in pairs if n == name] for name, _ in pairs}:
            fields[field] = {name: held if held[1:] else held[0] for name, held in values.items()}
    return fields


def parse_links(record: JsonObject) -> list[RawLink]:
    """Return the links of a record whose spans' keys are their positions."""
    if not (entries := dict(link_entries(record))):
        return []
    spans = record.objects_in("spans")
    keys = {span.word("id"): str(at) for at, span in enumerate(spans) if span.word("id")}
    keys = keys or {str(at): str(at) for at in range(len(spans))}
    keys = {entry.word("id"): key for key, entry in entries.items() if entry.word("id")} | keys

    def key_of(holder: JsonObject, field: str) -> str:
        return keys.get(holder.word(field), "")

    links = []
    for key, entry in entries.items():
        label = entry.word("label", "type") or ""
        if pair := _end_keys(entry):
            link = plain_relation(key, label, *(key_of(entry, field) for field in pair))
        else:
            ends = [
                RawEnd(end.word("role") or "", key_of(end, "id"), end.word("feature") or "")
                for end in entry.objects_in("ends")
            ]
            link = RawLink(cast(LinkKind, entry.fields["kind"]), label, ends, key=key)
        attributes, notes = parse_details(entry)
        links.append(link._replace(attributes=attributes, notes=notes))
    return links


def link_entries(record: JsonObject) -> Iterator[tuple[str, JsonObject]]:
    """Yield the links that can be read, each with its key. Other tools use these fields too."""
    for field in (RELATIONS, LINKS):
        for place, entry in enumerate(record.objects_in(field)):
            if _is_link(entry, record):
                yield f"{field} {place}", entry


def unread_entries(record: JsonObject, field: str) -> list[object]:
    """Return what a field of links holds that is not read as one."""
    held = record.fields.get(field) or []
    return [
        value
        for value in (held if isinstance(held, list) else [held])
        if not (isinstance(value, dict) and _is_link(record.child(value), record))
    ]


def name_spans(record: JsonObject, revision: Revision, order: Sequence[str]) -> dict[str, object]:
    """Return what the links are to call each span: its id, or its position if the record does."""
    old = {str(at): span.fields.get("id") for at, span in enumerate(record.objects_in("spans"))}
    if any(link_entries(record)) and all(name is None for name in old.values()):
        return {key: place for place, key in enumerate(order)}
    return _with_free_names({key: old.get(key) for key in order}, "T", [*old.values()])


def link_fields(
    record: JsonObject, revision: Revision, span_names: Mapping[str, object]
) -> dict[str, object]:
    """Return the fields of links for a revised record. One that was there keeps its form."""
    old = dict(link_entries(record))
    ids = {key: entry.fields.get("id") for key, entry in old.items()}
    nested = {end.key for link in revision.links.values() for end in link.ends}
    taken = [*ids.values(), *span_names.values()]
    held = {key: ids.get(key) for key in revision.links if key in nested}
    names = {**span_names, **_with_free_names(held, "L", taken)}
    usual = next(filter(None, map(_end_keys, old.values())), _END_KEYS[0])
    rows = {field: unread_entries(record, field) for field in (RELATIONS, LINKS)}
    for key, link in revision.links.items():
        gold, entry = revision.gold.get(key), old.get(key)
        row = {"id": names[key]} if key in names else {}
        if entry:
            pair, field = _end_keys(entry), key.split()[0]
            row |= {**entry.fields, **(detail_fields(link) if key in revision.edited else {})}
        else:
            pair = usual if isinstance(gold, Link) and is_plain_relation(gold) else None
            field = RELATIONS if pair else LINKS
            row |= {**({} if pair else {"kind": link.kind}), "label": link.label}
        if pair:
            row |= {at: names[e.key] for at, e in zip(pair, link.ends, strict=True)}
        elif entry and key not in revision.edited:
            ends = zip(entry.objects_in("ends"), link.ends, strict=True)
            row["ends"] = [{**x.fields, "id": names[e.key]} for x, e in ends]
        else:
            row["ends"] = [_end_fields(end, names) for end in link.ends]
        rows[field].append(row if entry else row | detail_fields(link))
    return {field: listed for field, listed in rows.items() if listed or field in record}


def _is_link(entry: JsonObject, record: JsonObject) -> bool:
    if pair := _end_keys(entry):
        # Prodigy's head and child count tokens.
        counts_tokens = "head_span" in entry or ("tokens" in record and pair[0] == "head")
        return not counts_tokens
    kind, size = entry.fields.get("kind"), len(entry.objects_in("ends"))
    return kind in get_args(LinkKind) and (
        size == 2 if kind == "relation" else size > (kind == "chain")
    )


def _end_keys(entry: JsonObject) -> tuple[str, str] | None:
    return next((pair for pair in _END_KEYS if all(map(entry.word, pair))), None)


def _end_fields(end: RawEnd, names: Mapping[str, object]) -> dict[str, object]:
    details = {"role": end.role, "feature": end.feature}
    return {"id": names[end.key], **{name: value for name, value in details.items() if value}}


def _with_free_names(
    names: Mapping[str, object], letter: str, taken: Sequence[object]
) -> dict[str, object]:
    """Give a name such as T7 to each key that has none, or has one that a later one has too."""
    in_use, owners = set(map(as_word, taken)), {as_word(n): key for key, n in names.items()}
    free = (name for number in count(1) if (name := f"{letter}{number}") not in in_use)
    return {
        key: name if as_word(name) and owners[as_word(name)] == key else next(free)
        for key, name in names.items()
    }
