"""Tags in the last column of CoNLL-U, as in `SpaceAfter=No|name=B-PER`, or there on their own."""

import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from adjudica.base.errors import listing
from adjudica.io.common.contract import SpanFormat
from adjudica.io.common.offsets import BOM, LINE
from adjudica.io.common.spans import AnnotatedDocument, RevisedDocument, SpanContext
from adjudica.io.common.writing import encode_like, write_document
from adjudica.io.files import File
from adjudica.io.formats.tags.schemes import (
    OUTSIDE,
    TAG,
    TaggedTokens,
    ambiguous_tags_error,
    are_io_tags,
    describe_bad_tag,
    is_tag,
    retag_documents,
    warn_of_stray_tags,
)
from adjudica.io.options import options_for
from adjudica.model.corpus import Rejected

_COLUMNS = 10
_IDS = re.compile(r"(\d{1,9})(?:-(\d{1,4}))?")
"""The id of a word, or the first and the last of a multiword token."""
_BARE = "MISC"
"""The name of a tag that has none."""


class _Word(NamedTuple):
    line: int
    form: str
    misc: Mapping[str, str]
    opens_sentence: bool
    token_line: int | None = None
    """The line of the multiword token that it is part of."""


def fits(file: File) -> bool:
    return bool(_tag_names(_read_words(file)))


def read(file: File, context: SpanContext) -> Iterator[AnnotatedDocument]:
    words = _read_words(file)
    name = _choose_name(file, words, context.columns.get(TAG))
    tagged = _tagged(words, name)
    context.bad_tags += (
        Rejected(file.path, word.line, describe_bad_tag(word.misc[name], name))
        for word, tag in zip(words, tagged.tags, strict=True)
        if word.misc.get(name, OUTSIDE) != tag
    )
    warn_of_stray_tags(tagged.strays, file.path, context)
    yield tagged.to_document(file.path, lambda n: words[n].line)._replace(doc_id=file.doc_id)


def rewrite(folder: Path, revised: Sequence[RevisedDocument], context: SpanContext) -> None:
    """Write the gold's tags into copies of the original files, and keep all else as it is."""
    sources = []
    for original, _ in revised:
        assert original.file
        words = _read_words(original.file)
        stated = options_for(context.columns, original.annotator or "").get(TAG)
        sources.append((original.file, words, _choose_name(original.file, words, stated)))
    tags = retag_documents(revised, [_tagged(words, name) for _, words, name in sources])
    for (file, words, name), (_, document), new_tags in zip(sources, revised, tags, strict=True):
        lines = LINE.findall(file.text.removeprefix(BOM))
        pairs = list(zip(words, new_tags, strict=True))
        changed = {w.token_line or w.line for w, tag in pairs if w.misc.get(name, OUTSIDE) != tag}
        for word, tag in pairs:
            if (word.token_line or word.line) in changed:
                lines[word.line - 1] = _with_tag(lines[word.line - 1], name, tag)
            if (at := word.token_line) and at in changed:  # Its words now have their own tags.
                lines[at - 1] = _with_tag(lines[at - 1], name, None)
        write_document(folder, document.id, file.ending, encode_like(file, "".join(lines)))


def _read_words(file: File) -> list[_Word]:
    """Return the words with their lines, which a parser of trees does not keep.

    Stanza tags a multiword token, such as "del", and not its words. They share out that tag.
    """
    words, is_first = [], True
    parts: dict[int, tuple[int, dict[str, str]]] = {}
    for number, line in enumerate(LINE.findall(file.text.removeprefix(BOM)), 1):
        cells = line.rstrip("\r\n").split("\t")
        if len(cells) >= _COLUMNS and (ids := _IDS.fullmatch(cells[0])):
            misc = dict(_entry(part) for part in cells[-1].strip().split("|") if part != "_")
            first, last = int(ids[1]), int(ids[2] or 0)
            if last:
                parts = {
                    n: (
                        number,
                        {k: _tag_of_part(v, n == first, n == last) for k, v in misc.items()},
                    )
                    for n in range(first, last + 1)
                }
                continue
            token_line, shared = parts.pop(first, (None, {}))
            words.append(_Word(number, cells[1], shared | misc, is_first, token_line))
            is_first = False
        is_first |= not line.strip()
    return words


def _tag_of_part(tag: str, is_first: bool, is_last: bool) -> str:
    """Return one word's tag, given that of its token. Any other value stays as it is."""
    if not is_tag(tag) or tag == OUTSIDE:
        return tag
    opens, closes = is_first and tag[0] in "BSU", is_last and tag[0] in "ESLU"
    return ("B" if opens else ("L" if tag[0] in "LU" else "E") if closes else "I") + tag[1:]


def _entry(part: str) -> tuple[str, str]:
    name, _, value = part.rpartition("=")
    return name or _BARE, value


def _tag_names(words: Sequence[_Word]) -> list[str]:
    """Return the attributes whose values are mostly tags. A transliteration may be O by chance."""
    values = defaultdict(list)
    for word in words:
        for name, value in word.misc.items():
            values[name].append(value)
    return [name for name, cells in values.items() if _are_tags(name, cells)]


def _are_tags(name: str, cells: Sequence[str]) -> bool:
    tags = [cell for cell in cells if is_tag(cell) and ("-" in cell or cell == OUTSIDE)]
    return bool(tags) and (name == _BARE or 5 * len(tags) >= len(cells))


def _choose_name(file: File, words: Sequence[_Word], stated: str | None) -> str:
    names = _tag_names(words)
    if stated and stated not in names:
        raise file.error(
            f"The last column has no tags called {stated!r}.", f"It has {listing(names)}."
        )
    if not stated and len(names) > 1:
        raise ambiguous_tags_error(file, "sets of tags in the last column", names)
    return stated or names[0]


def _tagged(words: Sequence[_Word], name: str) -> TaggedTokens:
    cells = [word.misc.get(name, OUTSIDE) for word in words]
    is_io = are_io_tags(cells)
    tags = [cell if is_io or is_tag(cell) else OUTSIDE for cell in cells]
    breaks = [place for place, word in enumerate(words) if word.opens_sentence]
    return TaggedTokens([word.form for word in words], tags, breaks, is_io)


def _with_tag(line: str, name: str, tag: str | None) -> str:
    """Return a line with another tag, or with none."""
    row = line.rstrip("\r\n")
    before, _, misc = row.rpartition("\t")
    entries = {_entry(part)[0]: part for part in misc.split("|") if part != "_"}
    entries[name] = f"{name}={tag}".removeprefix(f"{_BARE}=") if tag else ""
    return f"{before}\t{'|'.join(filter(None, entries.values())) or '_'}{line[len(row) :]}"


FORMAT = SpanFormat(
    "CoNLL-U tags", (".conllu", ".conllup"), read, one_document=True, fits=fits, rewrite=rewrite
)
