"""Changing the spans of a table, while every cell that they do not touch stays as written."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from typing import NamedTuple

from adjudica.io.common.offsets import utf_16
from adjudica.io.formats.layers import layer_name
from adjudica.io.formats.webanno.reading import (
    CHAINS,
    RELATIONS,
    SPANS,
    TokenRow,
    TsvAnnotation,
    TsvLayer,
    TsvTable,
    annotations_of,
    escaped_text,
    unescaped,
)
from adjudica.model.span import Range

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


_LINK = re.compile(r"(.*)->(\d{1,12})-(\d{1,12})")
TsvCells = dict[tuple[TokenRow, TsvLayer], list[str]]


class TsvEditor:
    def __init__(self, table: TsvTable, text: str) -> None:
        self.table, self._text, self._units = table, text.encode("utf-16-le"), utf_16(text)
        self.annotations = [a for layer in table.layers for a in annotations_of(layer, table.rows)]
        self._links = links_of(self.annotations, table.rows)
        self._tokens = [row for row in table.rows if row.is_token]
        self._parts: dict[str, list[TokenRow]] = defaultdict(list)
        for row in (row for row in table.rows if not row.is_token):
            self._parts[row.id.partition(".")[0]].append(row)
        self._before = self._cells()
        self._moved: set[TsvAnnotation] = set()
        numbers = [int(each.number[:12]) for each in self.annotations if each.number]
        self._numbers = count(max(numbers, default=0) + 1)

    def add(self, layer: TsvLayer) -> TsvAnnotation:
        each = TsvAnnotation(
            layer, ["_" if at in layer.slots else "*" for at in range(len(layer.columns))]
        )
        if layer.kind == CHAINS and (link := layer.features.get("referenceRelation")) is not None:
            each.number = str(next(self._numbers))
            each.values[link] = f"*->{each.number}-1"
        self.annotations.append(each)
        return each

    def place(self, each: TsvAnnotation, extent: Range) -> bool:
        """Put it on these code points, unless an edge lies outside every token."""
        start, end = map(self._units, extent)
        first = bisect_right(self._tokens, start, key=lambda row: row.end)
        tokens = self._tokens[first : bisect_left(self._tokens, end, key=lambda row: row.start)]
        if not tokens or start < tokens[0].start or end > tokens[-1].end:
            return False
        each.rows = [self._unit(row, max(start, row.start), min(end, row.end)) for row in tokens]
        self._moved.add(each)
        return True

    def _unit(self, token: TokenRow, start: int, end: int) -> TokenRow:
        parts = self._parts[token.id]
        for row in (token, *parts):
            if (row.start, row.end) == (start, end):
                return row
        text = row_text(self._text[2 * start : 2 * end].decode("utf-16-le"))
        cells = [cell and "_" for cell in token.cells]
        parts.append(TokenRow(f"{token.id}.{len(parts) + 1}", start, end, text, cells, 0))
        return parts[-1]

    def remove(
        self, heirs: Mapping[TsvAnnotation, TsvAnnotation | None], name: Callable[[End], str]
    ) -> list[str]:
        """Take these out, and give their links to their heirs. Names the links that are lost."""

        def heir(end: End) -> End | None:
            return heirs.get(end, end) if isinstance(end, TsvAnnotation) else end

        gone, lost, links = set(heirs), [], self._links
        for each, (source, target) in links.relations.items():
            start, end = heir(source), heir(target)
            if start and end and (start != end or source == target):
                links.relations[each], each.rows = (start, end), [row_of(end)]
            else:
                gone.add(each)
                kind = " ".join([layer_name(each.layer.type_name), *[*each.features.values()][:-1]])
                lost.append(f"relation {kind} from {name(source)} to {name(target)}")
        for (host, at), slots in list(links.slots.items()):
            links.slots[host, at] = []
            for role, filler in slots:
                if host not in gone and (end := heir(filler)):
                    links.slots[host, at].append((role, end))
                else:
                    lost.append(f"slot {unescaped(role)} from {name(host)} to {name(filler)}")
        self.annotations = [each for each in self.annotations if each not in gone]
        for layer, number in {(e.layer, e.number) for e in heirs if e.layer.kind == CHAINS}:
            self._close_chain(layer, number)
        return lost + [f"the chain's link at {name(e)}" for e in heirs if e.layer.kind == CHAINS]

    def _close_chain(self, layer: TsvLayer, number: str | None) -> None:
        at = layer.features.get("referenceRelation", 0)
        chain = (each for each in self.annotations if each.number == number and each.layer == layer)
        links = [(link, each) for each in chain if (link := _LINK.fullmatch(each.values[at]))]
        for place, (link, each) in enumerate(sorted(links, key=lambda x: int(x[0][3])), 1):
            each.values[at] = f"{link[1]}->{link[2]}-{place}"

    def text(self) -> str:
        for (_, layer), stack in self._stacks().items():
            if layer.kind == SPANS and not self._moved.isdisjoint(stack):
                for each in (each for each in stack if len(stack) > 1 or len(each.rows) > 1):
                    each.number = each.number or str(next(self._numbers))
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
                own = ending.join(map(_line, [token, *parts]))
                yield own + line[len(line.rstrip("\r\n")) :] if parts or token in touched else line

    def _stacks(self) -> dict[tuple[TokenRow, TsvLayer], list[TsvAnnotation]]:
        stacks = defaultdict(list)
        for each in self.annotations:
            for row in each.rows:
                stacks[row, each.layer].append(each)
        return stacks

    def _cells(self) -> TsvCells:
        values = {each: written(each, self._links) for each in self.annotations}
        return {
            key: ["|".join(column) for column in zip(*map(values.__getitem__, stack), strict=True)]
            for key, stack in self._stacks().items()
        }


def row_text(text: str) -> str:
    """INCEpTION writes a token as it is, which only a tab or a line break forbids."""
    return re.sub(r"[\t\r\n]", lambda match: escaped_text(match[0]), text)


def _line(row: TokenRow) -> str:
    return "\t".join([row.id, f"{row.start}-{row.end}", row.text, *row.cells])
