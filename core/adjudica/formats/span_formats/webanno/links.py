"""Relations and slots, which name an annotation by its first row and its number."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from adjudica.formats.span_formats.webanno.table import RELATIONS, SPANS, TokenRow, TsvAnnotation

_ADDRESS = re.compile(r"([\d.-]+)(?:\[(\d+)(?:_(\d+))?\])?")
_ROLES = re.compile(r"(?:\\.|[^;\\])+")


class TokenAddress(NamedTuple):
    """An end that is no span of the file, such as a token."""

    row: TokenRow
    number: str | None


End = TsvAnnotation | TokenAddress


@dataclass
class TsvLinks:
    relations: dict[TsvAnnotation, tuple[End, End]]
    """From the source to the target, on whose row it is written."""
    slots: dict[tuple[TsvAnnotation, int], list[tuple[str, End]]]
    """The roles and fillers of a span, by the column of the roles."""


def links_of(annotations: Iterable[TsvAnnotation], rows: Iterable[TokenRow]) -> TsvLinks:
    by_id, links = {row.id: row for row in rows}, TsvLinks({}, {})
    starting: dict[TokenRow, list[TsvAnnotation]] = {}
    for each in (annotations := list(annotations)):
        if each.layer.kind == SPANS:
            starting.setdefault(each.rows[0], []).append(each)
    for each in annotations:
        columns = each.layer.columns
        address = _ADDRESS.fullmatch(each.values[-1]) if each.layer.kind == RELATIONS else None
        if address and address[1] in by_id:
            # DKPro's dependencies are declared on parts of speech, but join tokens.
            spans = {} if each.layer.type_name.endswith(".dependency.Dependency") else starting
            base = columns[-1].removeprefix("BT_")
            source = _end(by_id[address[1]], address[2], base, spans)
            links.relations[each] = source, _end(each.rows[0], address[3], base, spans)
        for at in each.layer.slots:
            roles, targets = _ROLES.findall(each.values[at]), each.values[at + 1].split(";")
            found = [m for m in map(_ADDRESS.fullmatch, targets) if m and m[1] in by_id]
            if len(found) == len(roles) == len(targets):
                ends = [_end(by_id[m[1]], m[2], columns[at + 1], starting) for m in found]
                links.slots[each, at] = list(zip(roles, ends, strict=True))
    return links


def _end(
    row: TokenRow,
    number: str | None,
    type_name: str,
    starting: Mapping[TokenRow, list[TsvAnnotation]],
) -> End:
    number = None if number == "0" else number
    fitting = [each for each in starting.get(row, ()) if number in (None, each.number)]
    typed = [each for each in fitting if each.layer.type_name == type_name]
    loose = fitting if number or type_name == "uima.tcas.Annotation" else []
    return next(iter(typed or loose), TokenAddress(row, number))


def row_of(end: End) -> TokenRow:
    return end.row if isinstance(end, TokenAddress) else end.rows[0]


def written(each: TsvAnnotation, links: TsvLinks) -> list[str]:
    """What one annotation puts in each column of its layer."""
    suffix = f"[{each.number}]" if each.number else ""
    values = [value + suffix for value in each.values]
    if each in links.relations:
        source, target = links.relations[each]
        numbers = f"[{source.number or 0}_{target.number or 0}]"
        values[-1] = row_of(source).id + ("" if numbers == "[0_0]" else numbers)
    for at in each.layer.slots:
        values[at + 1] = each.values[at + 1]
        if (slots := links.slots.get((each, at))) is not None:
            ends = [row_of(end).id + (f"[{end.number}]" if end.number else "") for _, end in slots]
            values[at] = (";".join(role for role, _ in slots) or "_") + suffix
            values[at + 1] = ";".join(ends) or "*"
    if (
        each.layer.kind != SPANS
        and (link := each.layer.features.get("referenceRelation")) is not None
    ):
        values[link] = each.values[link]
    return values
