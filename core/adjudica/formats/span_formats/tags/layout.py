"""Telling from a tag file's first rows what parts its columns, and what each one holds."""

import re
from collections import Counter
from collections.abc import Mapping, Sequence
from itertools import islice
from typing import NamedTuple

from adjudica.base.errors import listing
from adjudica.formats.files import File
from adjudica.formats.shared.grid import bare
from adjudica.formats.span_formats.tags.schemes import is_tag
from adjudica.formats.span_formats.tags.tagged import TAG, TOKEN, which_tags

DOCUMENT_START = "-DOCSTART-"
TAGS = "A tag is O, or B, I, E, S, L or U, alone or with a hyphen and a label, as in B-PER."
_SAMPLE_LINES, _SAMPLE_ROWS = 2000, 60
_WORD = re.compile(r"[^ \t\r\n]+")
_TOKEN_HEADERS = ("token", "tokens", "word", "words", "form", "text")
_MISSPELT = re.compile(r"[o0]|[BIESLU][-_].*|[bi]-.*")


class TagLayout(NamedTuple):
    tabbed: bool
    width: int
    header: Sequence[str]
    tags: Sequence[int]
    """The columns that hold tags, from 0."""
    rows: Sequence[Sequence[str]]
    """The first few."""

    def name(self, column: int) -> str:
        """What --column can call it."""
        name = self.header[column] if column < len(self.header) else ""
        is_clear = name and not name.isdecimal() and self.header.count(name) == 1
        return name if is_clear else str(column + 1)

    @property
    def has_offsets(self) -> bool:
        """Then it is a table of spans, whatever its labels look like."""
        names = " ".join(self.header).lower()
        return bool(re.search("start|begin", names) and re.search("end|stop", names))


def cells_of(line: str, tabbed: bool) -> list[str]:
    if tabbed and "\t" in line:
        return [cell.strip() for cell in line.split("\t")]
    return _WORD.findall(line)


def _sample(file: File) -> list[str]:
    """A comment may well end in "I", so such lines speak only if there are no others."""
    plain: list[str] = []
    comments: list[str] = []
    for line in islice(file.lines(), _SAMPLE_LINES):
        if line.strip() and not line.startswith(DOCUMENT_START):
            (plain if line[0] != "#" or "\t" in line else comments).append(line)
        if len(plain) == _SAMPLE_ROWS:
            break
    return plain or comments[:_SAMPLE_ROWS]


def layout_of(file: File) -> TagLayout:
    lines = _sample(file)
    tabbed = 2 * sum("\t" in line.strip() for line in lines) > len(lines)
    rows = [cells_of(line, tabbed) for line in lines]
    rows = [row for row in rows if not row[0].startswith("#") or any(map(is_tag, row))]
    [(width, _)] = Counter(map(len, rows)).most_common(1) or [(0, 0)]
    counts = Counter(n for row in rows for n, cell in enumerate(row[:width]) if is_tag(cell))
    tags = sorted(n for n, count in counts.items() if 2 * count > len(rows) - 1 and width > 1)
    tags = [n for n in tags if n] or tags  # A first column of "I" and "O" may be words.
    tops = [cell for n, cell in enumerate(rows[0]) if n in tags or not tags] if rows else []
    if tops and not any(is_tag(cell) or _MISSPELT.fullmatch(cell) for cell in tops):
        return TagLayout(tabbed, width, rows[0], tags, rows[1:])
    return TagLayout(tabbed, width, (), tags, rows)


def chosen(file: File, layout: TagLayout, columns: Mapping[str, str]) -> tuple[int, int]:
    """The columns of the tokens and of the tags."""
    token = _given(file, layout, TOKEN, columns)
    tag = _given(file, layout, TAG, columns)
    if tag is None:
        found = [column for column in layout.tags if column != token]
        if not found:
            raise file.error("No column holds tags.", TAGS)
        if len(found) > 1:
            raise which_tags(file, "tag columns", [layout.name(column) for column in found])
        tag = found[0]
    token = _tokens(layout, tag) if token is None else token
    if token == tag:
        remedy = "Name another for one of them with --column token=WHERE or --column tag=WHERE."
        raise file.error(f"Column {layout.name(tag)} cannot be both tokens and tags.", remedy)
    return token, tag


def _given(file: File, layout: TagLayout, field: str, columns: Mapping[str, str]) -> int | None:
    if (where := columns.get(field)) is None:
        return None
    names = [layout.name(column) for column in range(layout.width)]
    if re.fullmatch("[0-9]{1,4}", where) and 0 < int(where) <= layout.width:
        return int(where) - 1
    for spelling in (str, bare):
        if (
            len(found := [n for n, name in enumerate(names) if spelling(name) == spelling(where)])
            == 1
        ):
            return found[0]
    remedy = f"Give a header or a number from 1. The columns are {listing(names)}."
    raise file.error(f"There is no column {where!r} for --column {field}.", remedy)


def _tokens(layout: TagLayout, tag: int) -> int:
    """The column with a usual header, or else the first that numbers nothing."""
    others = [n for n in range(layout.width) if n != tag and n not in layout.tags]
    named = [n for n in others if bare(layout.name(n)) in _TOKEN_HEADERS]
    worded = [n for n in others if not all("".join(r[n : n + 1]).isdecimal() for r in layout.rows)]
    return [*named, *worded, *others, 0][0]
