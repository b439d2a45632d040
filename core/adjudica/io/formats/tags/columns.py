"""CoNLL-style files: a token on each line, with its tag in some column."""

import csv
import re
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path
from typing import NamedTuple

from adjudica.base.errors import InputError, listing
from adjudica.io.common.contract import ANY_ENDING, SpanFormat
from adjudica.io.common.offsets import BOM, LINE
from adjudica.io.common.spans import AnnotatedDocument, RevisedDocument, SpanContext
from adjudica.io.common.tables import header_key
from adjudica.io.common.writing import encode_like, tokenize_document, write_document
from adjudica.io.files import File
from adjudica.io.formats.tags.schemes import (
    MISSPELT_TAG,
    OUTSIDE,
    TAG,
    TAG_SYNTAX,
    TOKEN,
    TaggedTokens,
    TagScheme,
    ambiguous_tags_error,
    are_io_tags,
    count_spans,
    describe_bad_tag,
    encode_tags,
    is_bare_label,
    is_tag,
    passes_for_tag,
    retag_documents,
    to_flat_token_spans,
    warn_of_stray_tags,
)
from adjudica.io.options import options_for
from adjudica.model.corpus import Rejected
from adjudica.model.document import Document
from adjudica.text.lookalikes import skeleton

DOCUMENT_START = "-DOCSTART-"
_SAMPLE_LINES, _SAMPLE_ROWS = 2000, 60
_WORD = re.compile(r"[^ \t\r\n]+")
_TOKEN_HEADERS = ("token", "tokens", "word", "words", "form", "text")
_TAG_HEADER = re.compile(r"(?i).*(tag|label|annot|pred|gold).*|ner|ne|io|entity|type|class")

# What a spreadsheet makes of a token with a quote or a comma. Any other quote is a token's own.
_QUOTED = re.compile(r'"(?=.*[",].*")((?:[^"]|"")+)"')

_TAG_ENDINGS = (
    ".conll",
    ".conll03",
    ".bio",
    ".iob",
    ".iob1",
    ".iob2",
    ".bioes",
    ".iobes",
    ".bilou",
    ".bmes",
    ".io",
)
SHARED_ENDINGS = (".tsv", ".tab", ".txt", ".ner", ".train", ".dev", ".test", ".testa", ".testb")

_LOOKALIKE_LINES = 60
_QUOTED_TAGS = "every tag stands in quotes"
_CAUSES = {
    "\t": _QUOTED_TAGS,
    " ": _QUOTED_TAGS,
    ",": "commas part its columns",
    ";": "semicolons part its columns",
}
_SAVE_AS_TSV = (
    "Save it as a .tsv with tabs between the columns and no quotes around the cells: a token on "
    "each line, and an empty line after each sentence."
)


class TagLayout(NamedTuple):
    """How a file of tag columns is laid out, as its first lines show."""

    tabbed: bool
    width: int
    header: Sequence[str]
    tags: Sequence[int]
    """The columns that hold tags, from 0."""
    rows: Sequence[Sequence[str]]
    """The first few rows below any header."""
    io_tags: Sequence[int] = ()
    """Those of the tag columns whose tags are bare labels."""

    def name(self, column: int) -> str:
        """Return what --column can call a column."""
        name = self.header[column] if column < len(self.header) else ""
        is_clear = name and not name.isdecimal() and self.header.count(name) == 1
        return name if is_clear else str(column + 1)

    @property
    def has_offsets(self) -> bool:
        """Whether the header names a start and an end, which makes it a table of spans."""
        names = " ".join(self.header).lower()
        return bool(re.search("start|begin", names) and re.search("end|stop", names))


class TagRows(NamedTuple):
    """A file's tokens and tags, with what it takes to find each token's line."""

    layout: TagLayout
    token: int
    tag: int
    tagged: TaggedTokens
    other_lines: list[int]
    """For each line that is no token, how many tokens came before it."""
    faults: list[Rejected]
    """The rows that have no tag to read, which count as no token."""

    def line_of(self, token: int) -> int:
        """Return the line on which a token stands."""
        return token + bisect_right(self.other_lines, token) + 1


def fits(file: File) -> bool:
    if file.ending in _TAG_ENDINGS:
        return True
    if file.ending not in SHARED_ENDINGS:
        return False
    try:
        layout = detect_layout(file)
    except InputError:  # Whoever needs this file will say what is wrong with it.
        return False
    tags = [tag for row in layout.rows for n, tag in enumerate(row) if n in layout.tags]
    # Prose and tables have lone capitals too.
    is_plain = bool(layout.io_tags) or any(
        tag == OUTSIDE or tag[1:2] == "-" for tag in map(skeleton, tags)
    )
    is_pairs = bool(tags) and layout.tabbed and layout.width == 2
    return (is_pairs or (is_plain and (layout.tabbed or len(tags) > 1))) and not layout.has_offsets


def read(file: File, context: SpanContext) -> Iterator[AnnotatedDocument]:
    rows = _read_rows(file, context.columns)
    layout = rows.layout
    context.bad_tags += rows.faults
    other_columns = set(range(layout.width)) - {rows.token, rows.tag}
    context.uncurated |= {f"column {layout.name(column)}" for column in other_columns}
    context.curated.add(f"column {layout.name(rows.tag)}")
    for column in {*layout.tags} - {rows.token}:
        count = 0 if column == rows.tag else _count_column_spans(file, layout, column)
        context.count_unread(file.path, None, f"in column {layout.name(column)}", count)
    where = f"{file.path}, column {layout.name(rows.tag)}" if len(layout.tags) > 1 else file.path
    warn_of_stray_tags(rows.tagged.strays, where, context)
    yield rows.tagged.to_document(file.path, rows.line_of)._replace(doc_id=file.doc_id)


def lacks_column(file: File, where: str) -> bool:
    """Say whether a file has no such column, or has one in which nothing was filled in."""
    layout = detect_layout(file)
    try:
        column = _stated_column(file, layout, TAG, {TAG: where}) or 0
    except InputError:
        return True
    if column in layout.tags:
        return False
    rows = (_split_line(line, layout.tabbed) for line in file.text.splitlines())
    cells = ("".join(row[column : column + 1]) for row in rows if row != layout.header)
    return all(cell in ("", "_", "-") for cell in cells)


def write(folder: Path, documents: Sequence[Document]) -> None:
    """Write each document as a .tsv file of tokens and IOB2 tags."""
    for document in documents:
        parse = tokenize_document(document)
        runs = to_flat_token_spans(document, document.spans, parse)
        tags = encode_tags(list(runs.values()), len(parse.starts), TagScheme.IOB2, ())
        lines = []
        for place, (start, end, tag) in enumerate(zip(parse.starts, parse.ends, tags, strict=True)):
            # A blank line would close the span, so sentences that share one are joined.
            if place and parse.sentences[place] != parse.sentences[place - 1] and tag[0] != "I":
                lines.append("\n")
            lines.append(f"{' '.join(document.text[start:end].split())}\t{tag}\n")
        write_document(folder, document.id, ".tsv", "".join(lines))


def rewrite(folder: Path, revised: Sequence[RevisedDocument], context: SpanContext) -> None:
    """Write the gold's tags into copies of the original files, and keep all else as it is."""
    files = [(original.file, original.annotator or "") for original, _ in revised if original.file]
    tables = [
        _read_rows(file, options_for(context.columns, annotator)) for file, annotator in files
    ]
    tags = retag_documents(revised, [rows.tagged for rows in tables])
    for (file, _), (_, document), rows, new_tags in zip(files, revised, tables, tags, strict=True):
        content = encode_like(file, _replace_tags(file, rows, new_tags))
        write_document(folder, document.id, file.ending, content)


def _split_line(line: str, tabbed: bool) -> list[str]:
    if tabbed and "\t" in line:
        return [cell.strip() for cell in line.split("\t")]
    return _WORD.findall(line)


def detect_layout(file: File) -> TagLayout:
    """Find a file's separator, header and tag columns from its first lines."""
    lines = _sample_lines(file)
    tabbed = 2 * sum("\t" in line.strip() for line in lines) > len(lines)
    rows = [_split_line(line, tabbed) for line in lines]
    rows = [row for row in rows if not row[0].startswith("#") or any(map(is_tag, row))]
    [(width, _)] = Counter(map(len, rows)).most_common(1) or [(0, 0)]
    if io_tags := _io_columns(file, rows, width, tabbed):
        named = any(_TAG_HEADER.fullmatch(cell) for n, cell in enumerate(rows[0]) if n in io_tags)
        has_header = named or any(header_key(cell) in _TOKEN_HEADERS[:-1] for cell in rows[0])
        has_header &= OUTSIDE not in rows[0]
        return TagLayout(
            tabbed, width, rows[0] if has_header else (), io_tags, rows[has_header:], io_tags
        )
    tags = _tag_columns(rows, width, is_tag) or _tag_columns(rows, width, passes_for_tag)
    tags = [n for n in tags if n] or tags  # A first column of "I" and "O" may be words.
    tops = [cell for n, cell in enumerate(rows[0]) if n in tags or not tags] if rows else []
    if tops and not any(passes_for_tag(cell) or MISSPELT_TAG.fullmatch(cell) for cell in tops):
        return TagLayout(tabbed, width, rows[0], tags, rows[1:])
    return TagLayout(tabbed, width, (), tags, rows)


def _io_columns(file: File, rows: Sequence[Sequence[str]], width: int, tabbed: bool) -> list[int]:
    """Return the columns of O and bare labels, in a file where no column has prefixed tags."""

    def cells(column: int) -> Iterator[str]:
        lines = (
            line
            for line in file.lines()
            if line.strip() and not line.startswith(("#", DOCUMENT_START))
        )
        whole = (row for line in lines if len(row := _split_line(line, tabbed)) == width)
        return (row[column] for row in islice(whole, 1, None))  # The first may be a header.

    counts = {n: sum(row[n : n + 1] == [OUTSIDE] for row in rows) for n in range(1, width)}
    tagged = [n for n, count in counts.items() if count and 5 * count >= len(rows)]
    return tagged if all(are_io_tags(chain(cells(n), [OUTSIDE])) for n in tagged) else []


def _tag_columns(
    rows: Sequence[Sequence[str]], width: int, accepts: Callable[[str], bool]
) -> list[int]:
    """Return the columns in which most cells are accepted. Zeros alone are numbers."""
    columns = ([row[n] for row in rows if n < len(row) and accepts(row[n])] for n in range(width))
    return [
        n
        for n, tags in enumerate(columns)
        if width > 1 and 2 * len(tags) >= len(rows) and set(tags) - {"0"}
    ]


def _choose_columns(file: File, layout: TagLayout, columns: Mapping[str, str]) -> tuple[int, int]:
    """Return the columns of the tokens and of the tags."""
    token = _stated_column(file, layout, TOKEN, columns)
    tag = _stated_column(file, layout, TAG, columns)
    if tag is None:
        candidates = [column for column in layout.tags if column != token]
        if not candidates:
            raise file.error("No column holds tags.", TAG_SYNTAX)
        if len(candidates) > 1:
            raise ambiguous_tags_error(
                file, "tag columns", [layout.name(column) for column in candidates]
            )
        tag = candidates[0]
    token = _guess_token_column(layout, tag) if token is None else token
    if token == tag:
        remedy = "Name another for one of them with --column token=WHERE or --column tag=WHERE."
        raise file.error(f"Column {layout.name(tag)} cannot be both tokens and tags.", remedy)
    return token, tag


def _read_rows(file: File, columns: Mapping[str, str]) -> TagRows:
    layout = detect_layout(file)
    token, tag = _choose_columns(file, layout, columns)
    text = file.text.removeprefix(BOM).replace("\r\n", "\n").replace("\r", "\n")
    separator, width = "\t" if layout.tabbed else None, layout.width
    words: list[str] = []
    tags: list[str] = []
    breaks: list[int] = []
    other_lines: list[int] = []
    faults: list[Rejected] = []
    seen_tags: dict[str, str] = {}
    for line in text.split("\n"):
        cells = line.split(separator)
        # Nearly every line is a whole row with a tag that was seen before.
        if not (
            len(cells) == width
            and (row_tag := seen_tags.get(cells[tag]))
            and (word := cells[token])
            and word != DOCUMENT_START
        ):
            row = _parse_row(line, layout, token, tag) if line else ()
            if isinstance(row, str):
                faults.append(Rejected(file.path, len(words) + len(other_lines) + 1, row))
                row = None
            if not row:
                other_lines.append(len(words))
                breaks += [len(words)] * (row is not None)
                continue
            word, row_tag = row[0], seen_tags.setdefault(row[1], row[1])
        words.append(word)
        tags.append(row_tag)
    if '""' in text or ',"' in text or '",' in text:
        words = [_unquote_token(word) if word[:1] == '"' else word for word in words]
    return TagRows(
        layout,
        token,
        tag,
        TaggedTokens(words, tags, breaks, tag in layout.io_tags),
        other_lines,
        faults,
    )


def _count_column_spans(file: File, layout: TagLayout, column: int) -> int:
    separator = "\t" if layout.tabbed else None
    return count_spans(
        cells[column] if len(cells := line.split(separator)) == layout.width else OUTSIDE
        for line in file.text.splitlines()
    )


def spreadsheet_tags_error(file: File) -> InputError | None:
    """Return a clearer error for an unreadable file, if it holds tags that a spreadsheet saved."""
    with suppress(InputError, csv.Error):
        if detect_layout(file).tags:
            return None
        lines = list(islice(filter(str.strip, file.lines()), _LOOKALIKE_LINES))
        for separator, cause in _CAUSES.items():
            if _have_tag_column(list(csv.reader(lines, delimiter=separator))):
                return file.error(f"This looks like tokens with tags, but {cause}.", _SAVE_AS_TSV)
    return None


def _sample_lines(file: File) -> list[str]:
    """Return the first rows.

    A comment may end in "I", so comments count only if nothing else does.
    """
    plain: list[str] = []
    comments: list[str] = []
    for line in islice(file.lines(), _SAMPLE_LINES):
        if line.strip() and not line.startswith(DOCUMENT_START):
            (plain if line[0] != "#" or "\t" in line else comments).append(line)
        if len(plain) == _SAMPLE_ROWS:
            break
    return plain or comments[:_SAMPLE_ROWS]


def _stated_column(
    file: File, layout: TagLayout, field: str, columns: Mapping[str, str]
) -> int | None:
    if (where := columns.get(field)) is None:
        return None
    names = [layout.name(column) for column in range(layout.width)]
    if re.fullmatch("[0-9]{1,4}", where) and 0 < int(where) <= layout.width:
        return int(where) - 1
    for spelling in (str, header_key):
        matches = [n for n, name in enumerate(names) if spelling(name) == spelling(where)]
        if len(matches) == 1:
            return matches[0]
    remedy = f"Give a header or a number from 1. The columns are {listing(names)}."
    raise file.error(f"There is no column {where!r} for --column {field}.", remedy)


def _guess_token_column(layout: TagLayout, tag: int) -> int:
    """Return the column with a usual header, or else the first that numbers nothing."""
    candidates = [n for n in range(layout.width) if n != tag and n not in layout.tags]
    named = [n for n in candidates if header_key(layout.name(n)) in _TOKEN_HEADERS]
    worded = [
        n for n in candidates if not all("".join(r[n : n + 1]).isdecimal() for r in layout.rows)
    ]
    return [*named, *worded, *candidates, 0][0]


def _parse_row(
    line: str, layout: TagLayout, token: int, tag: int
) -> tuple[str, str] | tuple[()] | str | None:
    """Return a word and its tag, () where a sentence ends, what is wrong, or None to skip it."""
    cells = _split_line(line, layout.tabbed)
    if not line.strip() or DOCUMENT_START in (cells[0], *cells[token : token + 1]):
        return ()
    is_whole = len(cells) > max(token, tag) if "\t" in line else len(cells) == layout.width
    if cells == layout.header:
        return None
    if is_whole and (
        is_tag(cells[tag]) or (tag in layout.io_tags and _is_io_row(line, cells[tag]))
    ):
        return (cells[token], cells[tag]) if cells[token] or cells[tag] != OUTSIDE else ()
    # A hashtag's row with a bad tag is no comment, but "# page 0" is.
    is_row = (
        is_whole and ("\t" in line or not cells[tag].isdecimal()) and passes_for_tag(cells[tag])
    )
    if line.startswith("#") and not is_row:
        return None
    if not is_whole:
        return f"The rows have {layout.width} columns, and this one has {len(cells)}."
    return describe_bad_tag(cells[tag], f"column {layout.name(tag)}")


def _is_io_row(line: str, cell: str) -> bool:
    """Say whether a line has a bare label. "# page" is a comment, and "#tarn place" a row."""
    return is_bare_label(cell) and not line.startswith("# ")


def _unquote_token(word: str) -> str:
    match = _QUOTED.fullmatch(word) if len(word) < 200 else None
    return match[1].replace('""', '"') if match else word


def _replace_tags(file: File, rows: TagRows, tags: Sequence[str]) -> str:
    lines = LINE.findall(file.text.removeprefix(BOM))
    tabbed = re.compile(rf"(?:[^\t]*\t){{{rows.tag}}} *")
    spaced = re.compile(rf"[ \t]*(?:[^ \t]+[ \t]+){{{rows.tag}}}")
    for token, (old, new) in enumerate(zip(rows.tagged.tags, tags, strict=True)):
        if old != new:
            line = lines[place := rows.line_of(token) - 1]
            before = (tabbed if rows.layout.tabbed and "\t" in line else spaced).match(line)
            assert before
            lines[place] = before[0] + line[before.end() :].replace(old, new, 1)
    return "".join(lines)


def _have_tag_column(rows: list[list[str]]) -> bool:
    if not rows or TagLayout(False, len(rows[0]), rows[0], (), ()).has_offsets:
        return False
    columns = ([row[n].strip() for row in rows if n < len(row)] for n in range(1, len(rows[0])))
    return any(OUTSIDE in cells and 2 * sum(map(is_tag, cells)) > len(rows) for cells in columns)


FORMAT = SpanFormat(
    "Tag columns",
    (*_TAG_ENDINGS, ".tsv", ANY_ENDING),
    read,
    one_document=True,
    fits=fits,
    key="bio",
    write=write,
    rewrite=rewrite,
)
