"""Changing the annotations of a table, while every cell that they do not touch stays as written."""

import re
from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import count

from adjudica.io.common.offsets import utf_16_converter
from adjudica.io.formats.layers import STEP
from adjudica.io.formats.webanno.table import (
    CHAINS,
    RELATIONS,
    SPANS,
    LinkEnd,
    TokenAddress,
    TokenRow,
    TsvAnnotation,
    TsvLayer,
    TsvTable,
    escape_text,
    escape_value,
    parse_annotations,
)
from adjudica.model.span import Range

_HEADER_ORDER = (SPANS, CHAINS, RELATIONS)


class TsvEditor:
    """An editor that adds, moves, links and removes the annotations of a table."""

    def __init__(self, table: TsvTable, text: str) -> None:
        self._table, self._text = table, text.encode("utf-16-le", "surrogatepass")
        self._units = utf_16_converter(text)
        self.layers = {layer.type_name: layer for layer in table.layers}
        self.annotations = {annotation.key: annotation for annotation in parse_annotations(table)}
        self._addresses = {
            end.key: end for annotation in self.annotations.values() for end, _ in _ends(annotation)
        }
        self._tokens = [row for row in table.rows if row.is_token]
        self._parts: dict[str, list[TokenRow]] = defaultdict(list)
        for row in (row for row in table.rows if not row.is_token):
            self._parts[row.id.partition(".")[0]].append(row)
        self._before = self._cells()
        self._edited: set[TsvAnnotation] = set()
        numbers = [int(a.number[:12]) for a in self.annotations.values() if a.number]
        self._numbers = count(max(numbers, default=0) + 1)

    def declare(self, wanted: TsvLayer) -> None:
        """Give the table this layer, or the columns of it that it lacks."""
        old = self.layers.setdefault(wanted.type_name, wanted)
        present = {old.slot_names(at)[0] for at in old.slots}
        slots = [at for at in wanted.slots if wanted.slot_names(at)[0] not in present]
        added = [name for name in wanted.features if name not in old.features]
        added += [name for at in slots for name in wanted.columns[at : at + 2]]
        if not added:
            return
        # A relation's source stays last, and the empty column of a layer without features goes.
        at = len(old.columns) - (old.kind == RELATIONS or old.columns == ("",))
        stop = at if old.kind == RELATIONS else None
        rest = old.columns[stop:] if stop is not None else ()
        self.layers[old.type_name] = new = old._replace(columns=(*old.columns[:at], *added, *rest))
        for annotation in self.annotations.values():
            if annotation.layer == old:
                annotation.layer = new
                annotation.values[at:stop] = _blank_values(new)[at : at + len(added)]

    def add(self, key: str, type_name: str) -> None:
        """Add an annotation with no features to a layer. It has yet to be placed."""
        layer = self.layers[type_name]
        self.annotations[key] = TsvAnnotation(layer, _blank_values(layer), key=key)
        if layer.kind == CHAINS:
            self.set_chain([("", key)])

    def set_features(self, key: str, features: Mapping[str, str]) -> None:
        """Give an annotation these features, and no others."""
        annotation = self.annotations[key]
        for name, at in annotation.layer.features.items():
            if name != STEP:
                annotation.values[at] = escape_value(features.get(name, ""))

    def set_ends(self, key: str, source: str, target: str) -> None:
        """Make a relation join the annotations with these keys."""
        self.annotations[key].ends = self._end(source), self._end(target)
        self._edited.add(self.annotations[key])

    def set_slots(self, key: str, slots: Sequence[tuple[str, str, str]]) -> None:
        """Give a span these slots, each as its role, its filler's key and its feature."""
        host = self.annotations[key]
        for at in host.layer.slots:
            name = host.layer.slot_names(at)[0]
            host.slots[at] = [
                (escape_value(role), self._end(filler))
                for role, filler, feature in slots
                if feature == name
            ]
        self._edited.add(host)

    def set_chain(self, members: Iterable[tuple[str, str]]) -> None:
        """Make one chain of these spans, each as the label of its step and its key."""
        number = str(next(self._numbers))
        for place, (role, key) in enumerate(members, 1):
            member = self.annotations[key]
            member.number = number
            member.values[member.layer.features[STEP]] = f"{escape_value(role)}->{number}-{place}"

    def place(self, key: str, extent: Range) -> bool:
        """Move a span to these code points. Return False if an edge is outside every token."""
        start, end = map(self._units, extent)
        first = bisect_right(self._tokens, start, key=lambda row: row.end)
        tokens = self._tokens[first : bisect_left(self._tokens, end, key=lambda row: row.start)]
        if not tokens or start < tokens[0].start or end > tokens[-1].end:
            return False
        self.annotations[key].rows = [
            self._row_for(row, max(start, row.start), min(end, row.end)) for row in tokens
        ]
        self._edited.add(self.annotations[key])
        return True

    def text(self) -> str:
        """Return the edited file."""
        for annotation in self.annotations.values():
            if annotation.ends:
                annotation.rows = [_first_row(annotation.ends[1])]
        self._number_spans()
        self._drop_emptied_parts()
        layers, after = [*self.layers.values()], self._cells()
        if layers != self._table.layers:
            layers.sort(key=lambda layer: _HEADER_ORDER.index(layer.kind))
        old_layers = {layer.type_name: layer for layer in self._table.layers}
        width = sum(len(layer.columns) for layer in self._table.layers)

        def cells_of(row: TokenRow, layer: TsvLayer) -> list[str]:
            cells = after.get((row, layer.type_name))
            if old_layers.get(layer.type_name) == layer and cells == self._before.get(
                (row, layer.type_name)
            ):
                return row.cells[layer.first : layer.first + len(layer.columns)]
            return cells or ["_"] * len(layer.columns)

        def format_row(row: TokenRow) -> str:
            cells = (cell for layer in layers for cell in cells_of(row, layer))
            return "\t".join(
                [row.id, f"{row.start}-{row.end}", row.text, *cells, *row.cells[width:]]
            )

        first, *lines = self._table.lines
        ending, rows = _line_end(first), {row.line: row for row in self._table.rows}
        is_redeclared = layers != self._table.layers
        pieces = [first, *(format_header(layer) + ending for layer in layers if is_redeclared)]
        for number, line in enumerate(lines, 2):
            if not (token := rows.get(number)):
                pieces += [] if is_redeclared and line.startswith("#T_") else [line]
            elif token.is_token:
                group = map(format_row, [token, *self._parts.get(token.id, ())])
                pieces.append(ending.join(group) + _line_end(line))
        return "".join(pieces)

    def _end(self, key: str) -> LinkEnd:
        return self.annotations.get(key) or self._addresses[key]

    def _row_for(self, token: TokenRow, start: int, end: int) -> TokenRow:
        parts = self._parts[token.id]
        for row in (token, *parts):
            if (row.start, row.end) == (start, end):
                return row
        text = escape_token(self._text[2 * start : 2 * end].decode("utf-16-le"))
        cells = [cell and "_" for cell in token.cells]
        parts.append(TokenRow(f"{token.id}.{len(parts) + 1}", start, end, text, cells, 0))
        return parts[-1]

    def _number_spans(self) -> None:
        """Number the spans that the edits leave no other way to tell apart or to point to."""
        unclear = [
            annotation
            for stack in self._stacks().values()
            if not self._edited.isdisjoint(stack)
            for annotation in stack
            if len(stack) > 1 or len(annotation.rows) > 1
        ]
        touched = {annotation.rows[0] for annotation in self._edited}
        unclear += [
            end
            for annotation in self.annotations.values()
            for end, declared in _ends(annotation)
            if isinstance(end, TsvAnnotation) and end.layer.type_name != declared
            if annotation in self._edited or end.rows[0] in touched
        ]
        for annotation in unclear:
            if annotation.layer.kind == SPANS and not annotation.number:
                annotation.number = str(next(self._numbers))

    def _drop_emptied_parts(self) -> None:
        emptied = {row for row, _ in self._before} - {row for row, _ in self._stacks()}
        for token, parts in self._parts.items():
            if not emptied.isdisjoint(parts):
                parts[:] = [row for row in parts if row not in emptied]
                for place, row in enumerate(parts, 1):
                    row.id = f"{token}.{place}"

    def _stacks(self) -> dict[tuple[TokenRow, str], list[TsvAnnotation]]:
        stacks = defaultdict(list)
        for annotation in self.annotations.values():
            for row in annotation.rows:
                stacks[row, annotation.layer.type_name].append(annotation)
        return stacks

    def _cells(self) -> dict[tuple[TokenRow, str], list[str]]:
        values = {
            annotation: _format_values(annotation) for annotation in self.annotations.values()
        }
        return {
            key: ["|".join(column) for column in zip(*map(values.__getitem__, stack), strict=True)]
            for key, stack in self._stacks().items()
        }


def format_header(layer: TsvLayer) -> str:
    return f"#T_{layer.kind}={layer.type_name}|{'|'.join(layer.columns)}"


def escape_token(text: str) -> str:
    """Escape only tabs and line breaks, as INCEpTION writes a token as it is."""
    return re.sub(r"[\t\r\n]", lambda match: escape_text(match[0]), text)


def _line_end(line: str) -> str:
    return line[len(line.rstrip("\r\n")) :]


def _blank_values(layer: TsvLayer) -> list[str]:
    return ["_" if at in layer.slots else "*" for at in range(len(layer.columns))]


def _ends(annotation: TsvAnnotation) -> Iterator[tuple[LinkEnd, str]]:
    """Yield what an annotation points to, each with the type that the header expects there."""
    columns = annotation.layer.columns
    yield from ((end, columns[-1].removeprefix("BT_")) for end in annotation.ends or ())
    for at, slots in annotation.slots.items():
        yield from ((filler, columns[at + 1]) for _, filler in slots)


def _first_row(end: LinkEnd) -> TokenRow:
    return end.row if isinstance(end, TokenAddress) else end.rows[0]


def _format_values(annotation: TsvAnnotation) -> list[str]:
    """Return what one annotation puts in each column of its layer."""
    layer, suffix = annotation.layer, f"[{annotation.number}]" if annotation.number else ""
    values = [value + suffix for value in annotation.values]
    if annotation.ends:
        source, target = annotation.ends
        numbers = f"[{source.number or 0}_{target.number or 0}]"
        values[-1] = _first_row(source).id + ("" if numbers == "[0_0]" else numbers)
    for at in layer.slots:
        values[at + 1] = annotation.values[at + 1]
        if (slots := annotation.slots.get(at)) is not None:
            ends = [
                _first_row(end).id + (f"[{end.number}]" if end.number else "") for _, end in slots
            ]
            values[at] = (";".join(role for role, _ in slots) or "_") + suffix
            values[at + 1] = ";".join(ends) or "*"
    if layer.kind != SPANS and (step := layer.features.get(STEP)) is not None:
        values[step] = annotation.values[step]
    return values
