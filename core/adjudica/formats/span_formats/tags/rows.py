"""The rows of a tag file, and the lines that they stand on."""

import re
from bisect import bisect_right
from collections.abc import Mapping
from typing import NamedTuple

from adjudica.formats.files import File
from adjudica.formats.shared.offsets import BOM
from adjudica.formats.span_formats.tags.layout import (
    DOCUMENT_START,
    TAGS,
    TagLayout,
    cells_of,
    chosen,
    layout_of,
)
from adjudica.formats.span_formats.tags.schemes import OUTSIDE, is_tag, span_count
from adjudica.formats.span_formats.tags.tagged import Tagged

# What a spreadsheet makes of a token with a quote or a comma. Any other quote is a token's own.
_QUOTED = re.compile(r'"(?=.*[",].*")((?:[^"]|"")+)"')


class TagRows(NamedTuple):
    layout: TagLayout
    token: int
    tag: int
    tagged: Tagged
    others: list[int]
    """For each line that is no token, how many tokens came before it."""

    def line_of(self, token: int) -> int:
        return token + bisect_right(self.others, token) + 1


def rows_of(file: File, columns: Mapping[str, str]) -> TagRows:
    layout = layout_of(file)
    token, tag = chosen(file, layout, columns)
    text = file.text.removeprefix(BOM).replace("\r\n", "\n").replace("\r", "\n")
    separator, width = "\t" if layout.tabbed else None, layout.width
    words: list[str] = []
    tags: list[str] = []
    breaks: list[int] = []
    others: list[int] = []
    known: dict[str, str] = {}
    for line in text.split("\n"):
        cells = line.split(separator)
        # Nearly every line is a whole row with a tag that was seen before.
        if not (
            len(cells) == width
            and (own := known.get(cells[tag]))
            and (word := cells[token])
            and word != DOCUMENT_START
        ):
            row = _row(file, line, len(words) + len(others) + 1, layout, token, tag) if line else ()
            if not row:
                others.append(len(words))
                breaks += [len(words)] * (row is not None)
                continue
            word, own = row[0], known.setdefault(row[1], row[1])
        words.append(word)
        tags.append(own)
    if '""' in text or ',"' in text or '",' in text:
        words = [_unquoted(word) if word[:1] == '"' else word for word in words]
    return TagRows(layout, token, tag, Tagged(words, tags, breaks), others)


def spans_in(file: File, layout: TagLayout, column: int) -> int:
    separator = "\t" if layout.tabbed else None
    return span_count(
        cells[column] if len(cells := line.split(separator)) == layout.width else OUTSIDE
        for line in file.text.splitlines()
    )


def _row(
    file: File, line: str, number: int, layout: TagLayout, token: int, tag: int
) -> tuple[str, str] | tuple[()] | None:
    """A word and its tag, nothing where a sentence ends, and None for a line to pass over."""
    cells = cells_of(line, layout.tabbed)
    if not line.strip() or DOCUMENT_START in (cells[0], *cells[token : token + 1]):
        return ()
    is_whole = len(cells) > max(token, tag) if "\t" in line else len(cells) == layout.width
    if is_whole and is_tag(cells[tag]):
        return (cells[token], cells[tag]) if cells[token] or cells[tag] != OUTSIDE else ()
    if line.startswith("#") or cells == layout.header:
        return None
    if not is_whole:
        remedy = "Give each token a line with all columns. If tokens hold spaces, use tabs."
        problem = f"The rows have {layout.width} columns, and this one has {len(cells)}."
        raise file.error(problem, remedy, number)
    raise file.error(f"{cells[tag][:40]!r} in column {layout.name(tag)} is no tag.", TAGS, number)


def _unquoted(word: str) -> str:
    match = _QUOTED.fullmatch(word) if len(word) < 200 else None
    return match[1].replace('""', '"') if match else word
