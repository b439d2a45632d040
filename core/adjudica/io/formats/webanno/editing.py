"""Changing the spans of a table, while every cell that they do not touch stays as written."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from adjudica.io.common.offsets import utf_16_converter
from adjudica.io.formats.layers import layer_name
from adjudica.io.formats.webanno.reading import (
    CHAINS,
    RELATIONS,
    SPANS,
    TokenRow,
    TsvAnnotation,
    TsvLayer,
    TsvTable,
    escape_text,
    layer_annotations,
    unescape,
)
from adjudica.model.span import Range

_ADDRESS = re.compile(r"([\d.-]+)(?:\[(\d+)(?:_(\d+))?\])?")
_ROLES = re.compile(r"(?:\\.|[^;\\])+")

_LINK = re.compile(r"(.*)->(\d{1,12})-(\d{1,12})")
TsvCells = dict[tuple[TokenRow, TsvLayer], list[str]]


class TokenAddress(NamedTuple):
    """An end of a link that is no span of the file, such as a token."""

    row: TokenRow
    number: str | None


LinkEnd = TsvAnnotation | TokenAddress


@dataclass
class TsvLinks:
    """The relations and slots of a file, resolved to the annotations that they join."""

    relations: dict[TsvAnnotation, tuple[LinkEnd, LinkEnd]]
    """Each relation's source and target. It is written on the target's row."""
    slots: dict[tuple[TsvAnnotation, int], list[tuple[str, LinkEnd]]]
    """The roles and fillers of a span, by the column of the roles."""


class TsvEditor:
    """An editor that adds, moves and removes the annotations of a table."""

    def __init__(self, table: TsvTable, text: str) -> None:
        self.table, self._text, self._units = (
            table,
            text.encode("utf-16-le"),
            utf_16_converter(text),
        )
        self.annotations = [
            a for layer in table.layers for a in layer_annotations(layer, table.rows)
        ]
        self._links = _resolve_links(self.annotations, table.rows)
        self._tokens = [row for row in table.rows if row.is_token]
        self._parts: dict[str, list[TokenRow]] = defaultdict(list)
        for row in (row for row in table.rows if not row.is_token):
            self._parts[row.id.partition(".")[0]].append(row)
        self._before = self._cells()
        self._moved: set[TsvAnnotation] = set()
        numbers = [
            int(annotation.number[:12]) for annotation in self.annotations if annotation.number
        ]
        self._numbers = count(max(numbers, default=0) + 1)

    def add(self, layer: TsvLayer) -> TsvAnnotation:
        """Add an annotation with no features to a layer. It has yet to be placed."""
        annotation = TsvAnnotation(
            layer, ["_" if at in layer.slots else "*" for at in range(len(layer.columns))]
        )
        if layer.kind == CHAINS and (link := layer.features.get("referenceRelation")) is not None:
            annotation.number = str(next(self._numbers))
            annotation.values[link] = f"*->{annotation.number}-1"
        self.annotations.append(annotation)
        return annotation

    def place(self, annotation: TsvAnnotation, extent: Range) -> bool:
        """Move an annotation to these code points.

        Return False if an edge is outside every token.
        """
        start, end = map(self._units, extent)
        first = bisect_right(self._tokens, start, key=lambda row: row.end)
        tokens = self._tokens[first : bisect_left(self._tokens, end, key=lambda row: row.start)]
        if not tokens or start < tokens[0].start or end > tokens[-1].end:
            return False
        annotation.rows = [
            self._row_for(row, max(start, row.start), min(end, row.end)) for row in tokens
        ]
        self._moved.add(annotation)
        return True

    def _row_for(self, token: TokenRow, start: int, end: int) -> TokenRow:
        parts = self._parts[token.id]
        for row in (token, *parts):
            if (row.start, row.end) == (start, end):
                return row
        text = escape_token(self._text[2 * start : 2 * end].decode("utf-16-le"))
        cells = [cell and "_" for cell in token.cells]
        parts.append(TokenRow(f"{token.id}.{len(parts) + 1}", start, end, text, cells, 0))
        return parts[-1]

    def remove(
        self,
        successors: Mapping[TsvAnnotation, TsvAnnotation | None],
        name: Callable[[LinkEnd], str],
    ) -> list[str]:
        """Remove annotations, pass their links to their successors, and list the links that are
        lost.
        """

        def successor(end: LinkEnd) -> LinkEnd | None:
            return successors.get(end, end) if isinstance(end, TsvAnnotation) else end

        deleted, lost, links = set(successors), [], self._links
        for annotation, (source, target) in links.relations.items():
            start, end = successor(source), successor(target)
            if start and end and (start != end or source == target):
                links.relations[annotation], annotation.rows = (start, end), [_first_row(end)]
            else:
                deleted.add(annotation)
                kind = " ".join(
                    [layer_name(annotation.layer.type_name), *[*annotation.features.values()][:-1]]
                )
                lost.append(f"relation {kind} from {name(source)} to {name(target)}")
        for (host, at), slots in list(links.slots.items()):
            links.slots[host, at] = []
            for role, filler in slots:
                if host not in deleted and (end := successor(filler)):
                    links.slots[host, at].append((role, end))
                else:
                    lost.append(f"slot {unescape(role)} from {name(host)} to {name(filler)}")
        self.annotations = [
            annotation for annotation in self.annotations if annotation not in deleted
        ]
        for layer, number in {(e.layer, e.number) for e in successors if e.layer.kind == CHAINS}:
            self._close_chain(layer, number)
        return lost + [
            f"the chain's link at {name(e)}" for e in successors if e.layer.kind == CHAINS
        ]

    def _close_chain(self, layer: TsvLayer, number: str | None) -> None:
        at = layer.features.get("referenceRelation", 0)
        chain = (
            annotation
            for annotation in self.annotations
            if annotation.number == number and annotation.layer == layer
        )
        links = [
            (link, annotation)
            for annotation in chain
            if (link := _LINK.fullmatch(annotation.values[at]))
        ]
        for place, (link, annotation) in enumerate(sorted(links, key=lambda x: int(x[0][3])), 1):
            annotation.values[at] = f"{link[1]}->{link[2]}-{place}"

    def text(self) -> str:
        """Return the edited file."""
        for (_, layer), stack in self._stacks().items():
            if layer.kind == SPANS and not self._moved.isdisjoint(stack):
                for annotation in (
                    annotation for annotation in stack if len(stack) > 1 or len(annotation.rows) > 1
                ):
                    annotation.number = annotation.number or str(next(self._numbers))
        self._drop_emptied_parts()
        after, touched = self._cells(), set()
        for row, layer in self._before.keys() | after.keys():
            if (cells := after.get((row, layer))) != self._before.get((row, layer)):
                width = len(layer.columns)
                row.cells[layer.first : layer.first + width] = cells or ["_"] * width
                touched.add(row)
        return "".join(self._lines(touched))

    def _drop_emptied_parts(self) -> None:
        emptied = {row for row, _ in self._before} - {row for row, _ in self._stacks()}
        for token, parts in self._parts.items():
            if not emptied.isdisjoint(parts):
                parts[:] = [row for row in parts if row not in emptied]
                for place, row in enumerate(parts, 1):
                    row.id = f"{token}.{place}"

    def _lines(self, touched: set[TokenRow]) -> Iterator[str]:
        rows = {row.line: row for row in self.table.rows}
        ending = self.table.lines[0][len(self.table.lines[0].rstrip("\r\n")) :]
        for number, line in enumerate(self.table.lines, 1):
            if not (token := rows.get(number)):
                yield line
            elif token.is_token:
                parts = self._parts.get(token.id, [])
                new_lines = ending.join(map(_format_row, [token, *parts]))
                yield (
                    new_lines + line[len(line.rstrip("\r\n")) :]
                    if parts or token in touched
                    else line
                )

    def _stacks(self) -> dict[tuple[TokenRow, TsvLayer], list[TsvAnnotation]]:
        stacks = defaultdict(list)
        for annotation in self.annotations:
            for row in annotation.rows:
                stacks[row, annotation.layer].append(annotation)
        return stacks

    def _cells(self) -> TsvCells:
        values = {
            annotation: _format_values(annotation, self._links) for annotation in self.annotations
        }
        return {
            key: ["|".join(column) for column in zip(*map(values.__getitem__, stack), strict=True)]
            for key, stack in self._stacks().items()
        }


def _resolve_links(annotations: Iterable[TsvAnnotation], rows: Iterable[TokenRow]) -> TsvLinks:
    by_id, links = {row.id: row for row in rows}, TsvLinks({}, {})
    starting: dict[TokenRow, list[TsvAnnotation]] = {}
    for annotation in (annotations := list(annotations)):
        if annotation.layer.kind == SPANS:
            starting.setdefault(annotation.rows[0], []).append(annotation)
    for annotation in annotations:
        columns = annotation.layer.columns
        address = (
            _ADDRESS.fullmatch(annotation.values[-1])
            if annotation.layer.kind == RELATIONS
            else None
        )
        if address and address[1] in by_id:
            # DKPro's dependencies are declared on parts of speech, but join tokens.
            spans = (
                {} if annotation.layer.type_name.endswith(".dependency.Dependency") else starting
            )
            base = columns[-1].removeprefix("BT_")
            source = _resolve_end(by_id[address[1]], address[2], base, spans)
            links.relations[annotation] = (
                source,
                _resolve_end(annotation.rows[0], address[3], base, spans),
            )
        for at in annotation.layer.slots:
            roles, targets = (
                _ROLES.findall(annotation.values[at]),
                annotation.values[at + 1].split(";"),
            )
            addresses = [m for m in map(_ADDRESS.fullmatch, targets) if m and m[1] in by_id]
            if len(addresses) == len(roles) == len(targets):
                ends = [
                    _resolve_end(by_id[m[1]], m[2], columns[at + 1], starting) for m in addresses
                ]
                links.slots[annotation, at] = list(zip(roles, ends, strict=True))
    return links


def _first_row(end: LinkEnd) -> TokenRow:
    return end.row if isinstance(end, TokenAddress) else end.rows[0]


def _format_values(annotation: TsvAnnotation, links: TsvLinks) -> list[str]:
    """Return what one annotation puts in each column of its layer."""
    suffix = f"[{annotation.number}]" if annotation.number else ""
    values = [value + suffix for value in annotation.values]
    if annotation in links.relations:
        source, target = links.relations[annotation]
        numbers = f"[{source.number or 0}_{target.number or 0}]"
        values[-1] = _first_row(source).id + ("" if numbers == "[0_0]" else numbers)
    for at in annotation.layer.slots:
        values[at + 1] = annotation.values[at + 1]
        if (slots := links.slots.get((annotation, at))) is not None:
            ends = [
                _first_row(end).id + (f"[{end.number}]" if end.number else "") for _, end in slots
            ]
            values[at] = (";".join(role for role, _ in slots) or "_") + suffix
            values[at + 1] = ";".join(ends) or "*"
    if (
        annotation.layer.kind != SPANS
        and (link := annotation.layer.features.get("referenceRelation")) is not None
    ):
        values[link] = annotation.values[link]
    return values


def escape_token(text: str) -> str:
    """Escape only tabs and line breaks, as INCEpTION writes a token as it is."""
    return re.sub(r"[\t\r\n]", lambda match: escape_text(match[0]), text)


def _resolve_end(
    row: TokenRow,
    number: str | None,
    type_name: str,
    starting: Mapping[TokenRow, list[TsvAnnotation]],
) -> LinkEnd:
    number = None if number == "0" else number
    fitting = [
        annotation for annotation in starting.get(row, ()) if number in (None, annotation.number)
    ]
    typed = [annotation for annotation in fitting if annotation.layer.type_name == type_name]
    loose = fitting if number or type_name == "uima.tcas.Annotation" else []
    return next(iter(typed or loose), TokenAddress(row, number))


def _format_row(row: TokenRow) -> str:
    return "\t".join([row.id, f"{row.start}-{row.end}", row.text, *row.cells])
