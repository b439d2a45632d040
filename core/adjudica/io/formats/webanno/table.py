"""The layers, rows and annotations of a WebAnno TSV file, and what its links point to."""

import re
from collections.abc import Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from adjudica.io.common.offsets import LINE
from adjudica.io.files import File
from adjudica.io.formats.layers import STEP

SPANS, CHAINS, RELATIONS = "SP", "CH", "RL"
_HEADER = re.compile(r"#T_(SP|CH|RL)=([^|]*)\|?(.*)")
_ROW = re.compile(r"(\d+-\d+(?:\.\d+)?)\t(\d{1,12})-(\d{1,12})\t([^\t]*)\t?(.*)")
_STACKED = re.compile(r"(?:\\.|[^|\\])+")
_NUMBERED = re.compile(r"((?:\\.|[^\\])*?)(?:\[(\d+)\])?")
_ADDRESS = re.compile(r"([\d.-]+)(?:\[(\d+)(?:_(\d+))?\])?")
_ROLES = re.compile(r"(?:\\.|[^;\\])+")
_STEP = re.compile(r"(.*)->(\d{1,12})-(\d{1,12})")
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}
_LETTERS = {character: letter for letter, character in _ESCAPES.items()}


class TsvLayer(NamedTuple):
    """A layer that the header declares, whose columns start at the cell `first`."""

    kind: str
    type_name: str
    columns: tuple[str, ...]
    """A slot has two, for its roles and its targets. A layer without features has one."""
    first: int

    @property
    def slots(self) -> list[int]:
        """The column of each slot's roles. That of its targets follows."""
        return [at for at, name in enumerate(self.columns[:-1]) if name.startswith("ROLE_")]

    @property
    def features(self) -> dict[str, int]:
        """The column of each feature that is no slot, and no relation's source."""
        links = {*self.slots, *(at + 1 for at in self.slots)}
        own = self.columns[:-1] if self.kind == RELATIONS else self.columns
        return {name: at for at, name in enumerate(own) if name and at not in links}

    def slot_names(self, at: int) -> tuple[str, str]:
        """Return the feature and the link type in a column that is called ROLE_LAYER:NAME_TYPE."""
        name = self.columns[at].partition(":")[2] or self.columns[at]
        feature, _, package = name.partition(".")[0].rpartition("_")
        return feature or package, name.removeprefix(f"{feature}_")


@dataclass(eq=False)
class TokenRow:
    """The row of a token, or of a part of one."""

    id: str
    start: int
    end: int
    """Like `start`, it counts UTF-16 units."""
    text: str
    cells: list[str]
    line: int
    sentence: str | None = None
    """The text of the sentence that it opens."""

    @property
    def is_token(self) -> bool:
        """Whether it is a whole token, and not a part of one."""
        return "." not in self.id


@dataclass(eq=False)
class TsvAnnotation:
    """A span, a relation or a link of a chain, with the rows that it stands on."""

    layer: TsvLayer
    values: list[str]
    """The value in each column, as written but without the number."""
    number: str | None = None
    """The number that tells it from others on its rows. In a chain, it is the chain's."""
    rows: list[TokenRow] = field(default_factory=list)
    key: str = ""
    ends: "tuple[LinkEnd, LinkEnd] | None" = None
    """A relation's source and target. It is written on the target's row."""
    slots: "dict[int, list[tuple[str, LinkEnd]]]" = field(default_factory=dict)
    """A span's roles, as written, and their fillers, by the column of the roles."""

    @property
    def step(self) -> tuple[str, int, int] | None:
        """For a chain's member: the label of its step, its chain's number and its place there."""
        at = self.layer.features.get(STEP) if self.layer.kind == CHAINS else None
        match = _STEP.fullmatch(self.values[at]) if at is not None else None
        return (parse_value(match[1]), int(match[2]), int(match[3])) if match else None

    @property
    def features(self) -> dict[str, str]:
        """The unescaped value of each feature that has one."""
        values = {name: self.values[at] for name, at in self.layer.features.items()}
        return {name: unescape(value) for name, value in values.items() if value not in ("*", "_")}


class TokenAddress(NamedTuple):
    """An end of a link that is no span of the file, such as a token."""

    row: TokenRow
    number: str | None

    @property
    def key(self) -> str:
        return f"token {self.row.line} {self.number}"


LinkEnd = TsvAnnotation | TokenAddress


class TsvTable(NamedTuple):
    """A parsed file."""

    lines: list[str]
    """Its lines, with their ends."""
    layers: list[TsvLayer]
    rows: list[TokenRow]


def parse_table(text: str, file: File) -> TsvTable:
    """Parse the layers and rows of WebAnno TSV 3. Errors name `file`."""
    lines = LINE.findall(text)
    if not text.startswith("#FORMAT=WebAnno TSV 3"):
        raise file.error("Only version 3 of WebAnno TSV can be read.", line=1)
    layers, width = [], 0
    for header in filter(None, (_HEADER.fullmatch(line.rstrip()) for line in lines)):
        layers.append(TsvLayer(header[1], header[2], tuple(header[3].split("|")), width))
        width += len(layers[-1].columns)
    rows, pending = [], []
    for number, line in enumerate((line.rstrip("\r\n") for line in lines), 1):
        if line.startswith("#Text="):
            pending.append(unescape(line.removeprefix("#Text=")))
        elif line.strip() and not line.startswith("#"):
            rows.append(_parse_row(line, number, width, file))
            if pending:
                rows[-1].sentence, pending = "\n".join(pending).strip(), []
    return TsvTable(lines, layers, rows)


def parse_annotations(table: TsvTable) -> list[TsvAnnotation]:
    """Return the annotations of all layers, each with a key, and with its links resolved."""
    annotations = [a for layer in table.layers for a in _layer_annotations(layer, table.rows)]
    rows = {row.id: row for row in table.rows}
    starting: dict[TokenRow, list[TsvAnnotation]] = {}
    for place, annotation in enumerate(annotations):
        annotation.key = str(place)
        if annotation.layer.kind == SPANS:
            starting.setdefault(annotation.rows[0], []).append(annotation)
    for annotation in annotations:
        layer, values = annotation.layer, annotation.values
        address = _ADDRESS.fullmatch(values[-1]) if layer.kind == RELATIONS else None
        if address and address[1] in rows:
            # DKPro's dependencies are declared on parts of speech, but join tokens.
            spans = {} if layer.type_name.endswith(".dependency.Dependency") else starting
            base = layer.columns[-1].removeprefix("BT_")
            annotation.ends = (
                _resolve_end(rows[address[1]], address[2], base, spans),
                _resolve_end(annotation.rows[0], address[3], base, spans),
            )
        for at in layer.slots:
            roles, targets = _ROLES.findall(values[at]), values[at + 1].split(";")
            addresses = [m for m in map(_ADDRESS.fullmatch, targets) if m and m[1] in rows]
            if len(addresses) == len(roles) == len(targets):
                annotation.slots[at] = [
                    (role, _resolve_end(rows[m[1]], m[2], layer.columns[at + 1], starting))
                    for role, m in zip(roles, addresses, strict=True)
                ]
    return annotations


def _resolve_end(
    row: TokenRow,
    number: str | None,
    type_name: str,
    starting: Mapping[TokenRow, list[TsvAnnotation]],
) -> LinkEnd:
    number = None if number == "0" else number
    fitting = [span for span in starting.get(row, ()) if number in (None, span.number)]
    typed = [span for span in fitting if span.layer.type_name == type_name]
    loose = fitting if number or type_name == "uima.tcas.Annotation" else []
    return next(iter(typed or loose), TokenAddress(row, number))


def _layer_annotations(layer: TsvLayer, rows: Sequence[TokenRow]) -> list[TsvAnnotation]:
    """Return the annotations of one layer.

    A span of several tokens is repeated on each of them, under one number.
    """
    annotations: dict[object, TsvAnnotation] = {}
    link = layer.features.get(STEP)
    for row in rows:
        for place, annotation in enumerate(_stacked_annotations(layer, row)):
            key = annotation.number if layer.kind == SPANS else None
            if layer.kind == CHAINS and link is not None:  # ->n-m is link m of chain n.
                key = annotation.values[link].partition("->")[2].rpartition("->")[2]
            annotations.setdefault(key or (row, place), annotation).rows.append(row)
    return list(annotations.values())


def unescape(value: str) -> str:
    return re.sub(r"\\(.)", lambda m: _ESCAPES.get(m[1], m[1]), value) if "\\" in value else value


def parse_value(written: str) -> str:
    """Return a feature's value, which is empty if its cell has the sign for none."""
    return "" if written in ("*", "_") else unescape(written)


def escape_value(value: str) -> str:
    """Escape a feature's value for its cell, or give the sign for none."""
    return re.sub(r"[\\\[\]|_;*\t\n\r]|->", _escape, value) or "*"


def escape_text(text: str) -> str:
    """Escape a sentence for its #Text line."""
    return re.sub(r"[\\\x00-\x0a\x0c-\x1f]", _escape, text)


def _parse_row(line: str, number: int, width: int, file: File) -> TokenRow:
    match = _ROW.fullmatch(line)
    cells = match[5].split("\t") if match else []
    if not match or len(cells) < width or not all(cells[:width]):
        problem = f"This is not a token's row: its number, offsets, text and {width} more columns."
        raise file.error(problem, line=number)
    return TokenRow(match[1], int(match[2]), int(match[3]), match[4], cells, number)


def _stacked_annotations(layer: TsvLayer, row: TokenRow) -> Iterator[TsvAnnotation]:
    cells = row.cells[layer.first : layer.first + len(layer.columns)]
    if cells.count("_") == len(cells):
        return
    # A number among the targets is the target's.
    targets = {at + 1 for at in layer.slots}
    stacks = [
        _split_stack(cell, layer.kind != RELATIONS and at not in targets)
        for at, cell in enumerate(cells)
    ]
    places = _stack_places(stacks, targets) if layer.kind == SPANS else None
    places = places or [range(len(stack)) for stack in stacks]
    columns = [dict(zip(*pair, strict=False)) for pair in zip(places, stacks, strict=True)]
    for place in range(max(max(column, default=-1) for column in columns) + 1):
        annotation = TsvAnnotation(layer, [])
        for at, column in enumerate(columns):
            value, number = column.get(place, ("_" if at + 1 in targets else "*", None))
            annotation.values.append(value)
            annotation.number = annotation.number or number
        yield annotation


def _split_stack(cell: str, is_numbered: bool) -> list[tuple[str, str | None]]:
    """Return each value in a cell, with the number of its annotation if it has one."""
    values = [] if cell == "_" else _STACKED.findall(cell)
    matches = (_NUMBERED.fullmatch(value) if is_numbered else None for value in values)
    return [(m[1], m[2]) if m else (v, None) for v, m in zip(values, matches, strict=True)]


def _stack_places(
    stacks: Sequence[Sequence[tuple[str, str | None]]], targets: Container[int]
) -> list[Sequence[int]]:
    """Return which of a row's spans each value belongs to, if their numbers can tell.

    A writer may leave out a span that has no value in a column, so position alone would mislead.
    """
    numbers = [[number for _, number in stack] for stack in stacks]
    ordered = (column for at, column in enumerate(numbers) if at not in targets)
    fullest, *others = sorted(ordered, key=len, reverse=True)
    spans = [
        *fullest,
        *dict.fromkeys(n for column in others for n in column if n and n not in fullest),
    ]
    if len(spans) < 2:
        return []
    places: list[Sequence[int]] = []
    for at, column in enumerate(numbers):
        if at in targets:
            places.append(places[-1])
        else:
            is_told = None not in column and len(set(column)) == len(column)
            places.append([*map(spans.index, column)] if is_told else range(len(column)))
    return places


def _escape(match: re.Match[str]) -> str:
    return "\\" + _LETTERS.get(match[0], match[0])
