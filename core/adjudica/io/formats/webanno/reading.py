"""Reading the text, tokens and spans of a WebAnno TSV file."""

import re
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from adjudica.io.common.offsets import LINE, UTF_16, place_spans
from adjudica.io.common.spans import AnnotatedDocument, RawSpan, SpanContext
from adjudica.io.common.writing import parse_from_tokens
from adjudica.io.files import File
from adjudica.io.formats.layers import is_selected, label_of, layer_name, record_layer

NAME = "WebAnno TSV"
SPANS, CHAINS, RELATIONS = "SP", "CH", "RL"
_HEADER = re.compile(r"#T_(SP|CH|RL)=([^|]*)\|?(.*)")
_ROW = re.compile(r"(\d+-\d+(?:\.\d+)?)\t(\d{1,12})-(\d{1,12})\t([^\t]*)\t?(.*)")
_STACKED = re.compile(r"(?:\\.|[^|\\])+")
_NUMBERED = re.compile(r"((?:\\.|[^\\])*?)(?:\[(\d+)\])?")
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}
_LETTERS = {character: letter for letter, character in _ESCAPES.items()}

_MAX_SPACE = 1_000_000
"""The limit on all white space between sentences, which takes memory but no room in the file."""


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
        """The column of each feature that is no slot."""
        slots = {*self.slots, *(at + 1 for at in self.slots)}
        return {name: at for at, name in enumerate(self.columns) if name and at not in slots}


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

    @property
    def features(self) -> dict[str, str]:
        """The unescaped value of each feature that has one."""
        values = {name: self.values[at] for name, at in self.layer.features.items()}
        return {name: unescape(value) for name, value in values.items() if value not in ("*", "_")}


class TsvTable(NamedTuple):
    """A parsed file."""

    lines: list[str]
    """Its lines, with their ends."""
    layers: list[TsvLayer]
    rows: list[TokenRow]


def fits(file: File) -> bool:
    return file.text.startswith("#FORMAT=WebAnno")


def read(file: File, context: SpanContext) -> Iterator[AnnotatedDocument]:
    _, layers, rows = parse_table(file.text, file)
    text = _rebuild_text(rows, file)
    filled = [row for row in rows if row.text]
    units = list(
        zip(
            filled,
            place_spans(text, list(map(_token_span, filled)), file.path, UTF_16),
            strict=True,
        )
    )
    tokens = [unit.ranges[0] for row, unit in units if row.is_token]
    parse = parse_from_tokens(
        text, tokens, [unit.ranges[0][0] for row, unit in units if row.sentence]
    )
    spans = []
    for layer in layers:
        if layer.kind == RELATIONS:
            context.uncurated.add(f"relations {layer_name(layer.type_name)}")
            continue
        record_layer(layer.type_name, layer.features, context)
        if layer.slots:
            context.uncurated.add(f"slots of {layer_name(layer.type_name)}")
        if is_selected(layer.type_name, context):
            spans += [
                to_raw_span(annotation, context) for annotation in layer_annotations(layer, rows)
            ]
        else:
            what = f"in the layer {layer_name(layer.type_name)}"
            context.count_unread(
                file.path, layer.type_name, what, len(layer_annotations(layer, rows))
            )
    spans = place_spans(text, spans, file.path, UTF_16)
    yield AnnotatedDocument(text, spans, file.path, doc_id=file.doc_id, rebuilt=True, parse=parse)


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


def layer_annotations(layer: TsvLayer, rows: Sequence[TokenRow]) -> list[TsvAnnotation]:
    """Return the annotations of one layer.

    A span of several tokens is repeated on each of them, under one number.
    """
    annotations: dict[object, TsvAnnotation] = {}
    link = layer.features.get("referenceRelation")
    for row in rows:
        for place, annotation in enumerate(_stacked_annotations(layer, row)):
            key = annotation.number if layer.kind == SPANS else None
            if layer.kind == CHAINS and link is not None:  # ->n-m is link m of chain n.
                key = annotation.values[link].partition("->")[2].rpartition("->")[2]
            annotations.setdefault(key or (row, place), annotation).rows.append(row)
    return list(annotations.values())


def unescape(value: str) -> str:
    return re.sub(r"\\(.)", lambda m: _ESCAPES.get(m[1], m[1]), value) if "\\" in value else value


def escape_value(value: str) -> str:
    """Escape a feature's value for its cell."""
    return re.sub(r"[\\\[\]|_;*\t\n\r]|->", _escape, value)


def escape_text(text: str) -> str:
    """Escape a sentence for its #Text line."""
    return re.sub(r"[\\\x00-\x0a\x0c-\x1f]", _escape, text)


def to_raw_span(annotation: TsvAnnotation, context: SpanContext) -> RawSpan:
    """Return an annotation as a labelled span, with offsets in UTF-16 units."""
    extent = min(row.start for row in annotation.rows), max(row.end for row in annotation.rows)
    label = label_of(annotation.layer.type_name, annotation.features, context)
    return RawSpan(
        [extent], label, annotation.rows[0].line, layer=layer_name(annotation.layer.type_name)
    )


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


def _token_span(row: TokenRow) -> RawSpan:
    """Return a row as a span that quotes its text.

    Some writers escape a token's text and some do not, so a backslash proves nothing.
    """
    return RawSpan([(row.start, row.end)], "", row.line, None if "\\" in row.text else row.text)


def _rebuild_text(rows: Sequence[TokenRow], file: File) -> str:
    """Put each sentence at its first token's offset. The file omits what stood between them."""
    pieces, length, spare = [], 0, _MAX_SPACE
    for row in rows:
        if row.sentence is None:
            continue
        gap = row.start - length
        if not 0 <= gap <= spare:
            problem = "This sentence's offsets do not follow from those of the one before."
            raise file.error(problem, line=row.line)
        pieces += ["\n" * gap, row.sentence]
        length += gap + len(row.sentence.encode("utf-16-le", "surrogatepass")) // 2
        spare -= gap
    # A span of no width may stand just past the last token.
    return "".join(pieces) + "\n"
