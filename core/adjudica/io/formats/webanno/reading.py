"""The text, tokens and spans of a WebAnno TSV file."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from adjudica.io.common.offsets import LINE, UTF_16, placed
from adjudica.io.common.spans import AnnotatedDocument, RawSpan, SpanContext
from adjudica.io.common.writing import parse_of
from adjudica.io.files import File
from adjudica.io.formats.layers import is_read, label_of, layer_name, met

SPANS, CHAINS, RELATIONS = "SP", "CH", "RL"
_HEADER = re.compile(r"#T_(SP|CH|RL)=([^|]*)\|?(.*)")
_ROW = re.compile(r"(\d+-\d+(?:\.\d+)?)\t(\d{1,12})-(\d{1,12})\t([^\t]*)\t?(.*)")
_STACKED = re.compile(r"(?:\\.|[^|\\])+")
_NUMBERED = re.compile(r"((?:\\.|[^\\])*?)(?:\[(\d+)\])?")
_ESCAPES = {"t": "\t", "n": "\n", "r": "\r", "f": "\f", "b": "\b"}
_LETTERS = {character: letter for letter, character in _ESCAPES.items()}


class TsvLayer(NamedTuple):
    kind: str
    type_name: str
    columns: tuple[str, ...]
    """A slot has two, for its roles and its targets. A layer without features has one."""
    first: int

    @property
    def slots(self) -> list[int]:
        return [at for at, name in enumerate(self.columns[:-1]) if name.startswith("ROLE_")]

    @property
    def features(self) -> dict[str, int]:
        slots = {*self.slots, *(at + 1 for at in self.slots)}
        return {name: at for at, name in enumerate(self.columns) if name and at not in slots}


@dataclass(eq=False)
class TokenRow:
    id: str
    start: int
    end: int
    """In UTF-16 units."""
    text: str
    cells: list[str]
    line: int
    sentence: str | None = None
    """The text of the sentence that it opens."""

    @property
    def is_token(self) -> bool:
        return "." not in self.id


@dataclass(eq=False)
class TsvAnnotation:
    layer: TsvLayer
    values: list[str]
    """One for each column, as written but for the number."""
    number: str | None = None
    """Tells it from others on its rows. In a chain, it is the chain's."""
    rows: list[TokenRow] = field(default_factory=list)

    @property
    def features(self) -> dict[str, str]:
        values = {name: self.values[at] for name, at in self.layer.features.items()}
        return {name: unescaped(value) for name, value in values.items() if value not in ("*", "_")}


class TsvTable(NamedTuple):
    lines: list[str]
    """With their ends."""
    layers: list[TsvLayer]
    rows: list[TokenRow]


def table_of(text: str, file: File) -> TsvTable:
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
            pending.append(unescaped(line.removeprefix("#Text=")))
        elif line.strip() and not line.startswith("#"):
            rows.append(_row(line, number, width, file))
            if pending:
                rows[-1].sentence, pending = "\n".join(pending).strip(), []
    return TsvTable(lines, layers, rows)


def _row(line: str, number: int, width: int, file: File) -> TokenRow:
    match = _ROW.fullmatch(line)
    cells = match[5].split("\t") if match else []
    if not match or len(cells) < width or not all(cells[:width]):
        problem = f"This is not a token's row: its number, offsets, text and {width} more columns."
        raise file.error(problem, line=number)
    return TokenRow(match[1], int(match[2]), int(match[3]), match[4], cells, number)


def annotations_of(layer: TsvLayer, rows: Sequence[TokenRow]) -> list[TsvAnnotation]:
    """A span of several tokens is repeated on each of them, under one number."""
    found: dict[object, TsvAnnotation] = {}
    link = layer.features.get("referenceRelation")
    for row in rows:
        for place, each in enumerate(_stack(layer, row)):
            key = each.number if layer.kind == SPANS else None
            if layer.kind == CHAINS and link is not None:  # ->n-m is link m of chain n.
                key = each.values[link].partition("->")[2].rpartition("->")[2]
            found.setdefault(key or (row, place), each).rows.append(row)
    return list(found.values())


def _stack(layer: TsvLayer, row: TokenRow) -> Iterator[TsvAnnotation]:
    cells = row.cells[layer.first : layer.first + len(layer.columns)]
    if cells.count("_") == len(cells):
        return
    stacks = [[] if cell == "_" else _STACKED.findall(cell) for cell in cells]
    # A number among the targets is the target's.
    targets = {at + 1 for at in layer.slots}
    for place in range(max(map(len, stacks))):
        each = TsvAnnotation(layer, [])
        for at, stack in enumerate(stacks):
            value = stack[place] if place < len(stack) else "_" if at + 1 in targets else "*"
            if layer.kind != RELATIONS and at not in targets and (m := _NUMBERED.fullmatch(value)):
                value, each.number = m[1], each.number or m[2]
            each.values.append(value)
        yield each


def unescaped(value: str) -> str:
    return re.sub(r"\\(.)", lambda m: _ESCAPES.get(m[1], m[1]), value) if "\\" in value else value


def escaped_value(value: str) -> str:
    return re.sub(r"[\\\[\]|_;*\t\n\r]|->", _escape, value)


def escaped_text(text: str) -> str:
    return re.sub(r"[\\\x00-\x0a\x0c-\x1f]", _escape, text)


def _escape(match: re.Match[str]) -> str:
    return "\\" + _LETTERS.get(match[0], match[0])


_MOST_SPACE = 1_000_000
"""White space between sentences, all told. It takes memory, but no room in the file."""


def fits(file: File) -> bool:
    return file.text.startswith("#FORMAT=WebAnno")


def read(file: File, context: SpanContext) -> Iterator[AnnotatedDocument]:
    _, layers, rows = table_of(file.text, file)
    text = _text(rows, file)
    filled = [row for row in rows if row.text]
    units = list(
        zip(filled, placed(text, list(map(_unit, filled)), file.path, UTF_16), strict=True)
    )
    tokens = [unit.ranges[0] for row, unit in units if row.is_token]
    parse = parse_of(text, tokens, [unit.ranges[0][0] for row, unit in units if row.sentence])
    marks = []
    for layer in layers:
        if layer.kind == RELATIONS:
            context.uncurated.add(f"relations {layer_name(layer.type_name)}")
            continue
        met(layer.type_name, layer.features, context)
        if layer.slots:
            context.uncurated.add(f"slots of {layer_name(layer.type_name)}")
        if is_read(layer.type_name, context):
            marks += [mark_of(each, context) for each in annotations_of(layer, rows)]
        else:
            what = f"in the layer {layer_name(layer.type_name)}"
            context.leave(file.path, layer.type_name, what, len(annotations_of(layer, rows)))
    marks = placed(text, marks, file.path, UTF_16)
    yield AnnotatedDocument(text, marks, file.path, doc_id=file.doc_id, rebuilt=True, parse=parse)


def mark_of(each: TsvAnnotation, context: SpanContext) -> RawSpan:
    extent = min(row.start for row in each.rows), max(row.end for row in each.rows)
    label = label_of(each.layer.type_name, each.features, context)
    return RawSpan([extent], label, each.rows[0].line, layer=layer_name(each.layer.type_name))


def _unit(row: TokenRow) -> RawSpan:
    """Some writers escape a token's text and some do not, so a backslash proves nothing."""
    return RawSpan([(row.start, row.end)], "", row.line, None if "\\" in row.text else row.text)


def _text(rows: Sequence[TokenRow], file: File) -> str:
    """Put each sentence at its first token's offset. The file omits what stood between them."""
    pieces, length, spare = [], 0, _MOST_SPACE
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
