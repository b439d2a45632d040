"""Tags in the last column of CoNLL-U, as in `SpaceAfter=No|name=B-PER`, or there on their own."""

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
    describe_bad_tag,
    is_tag,
    retag_documents,
    warn_of_stray_tags,
)
from adjudica.io.options import options_for
from adjudica.model.corpus import Rejected

_COLUMNS = 10
_BARE = "MISC"
"""The name of a tag that has none."""


class _Word(NamedTuple):
    line: int
    form: str
    misc: Mapping[str, str]
    opens_sentence: bool


def fits(file: File) -> bool:
    return bool(_tag_names(_read_words(file)))


def read(file: File, context: SpanContext) -> Iterator[AnnotatedDocument]:
    words = _read_words(file)
    name = _choose_name(file, words, context.columns.get(TAG))
    context.bad_tags += (
        Rejected(file.path, word.line, describe_bad_tag(word.misc[name], name))
        for word in words
        if not is_tag(word.misc.get(name, OUTSIDE))
    )
    tagged = _tagged(words, name)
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
        for word, tag in zip(words, new_tags, strict=True):
            if word.misc.get(name, OUTSIDE) != tag:
                lines[word.line - 1] = _with_tag(lines[word.line - 1], name, tag)
        write_document(folder, document.id, file.ending, encode_like(file, "".join(lines)))


def _read_words(file: File) -> list[_Word]:
    """Return the words with their lines, which a parser of trees does not keep."""
    words, is_first = [], True
    for number, line in enumerate(LINE.findall(file.text.removeprefix(BOM)), 1):
        cells = line.rstrip("\r\n").split("\t")
        if len(cells) >= _COLUMNS and cells[0].isdecimal():
            entries = (_entry(part) for part in cells[-1].strip().split("|") if part != "_")
            words.append(_Word(number, cells[1], dict(entries), is_first))
            is_first = False
        is_first |= not line.strip()
    return words


def _entry(part: str) -> tuple[str, str]:
    name, _, value = part.rpartition("=")
    return name or _BARE, value


def _tag_names(words: Sequence[_Word]) -> list[str]:
    """Return the attributes that hold a tag with a label somewhere, or else O."""
    tags = {entry: None for word in words for entry in word.misc.items() if is_tag(entry[1])}
    return list(dict.fromkeys(name for name, tag in tags if "-" in tag or tag == OUTSIDE))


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
    tags = [tag if is_tag(tag := word.misc.get(name, OUTSIDE)) else OUTSIDE for word in words]
    breaks = [place for place, word in enumerate(words) if word.opens_sentence]
    return TaggedTokens([word.form for word in words], tags, breaks)


def _with_tag(line: str, name: str, tag: str) -> str:
    row = line.rstrip("\r\n")
    before, _, misc = row.rpartition("\t")
    entries = {_entry(part)[0]: part for part in misc.split("|") if part != "_"}
    entries[name] = tag if name == _BARE else f"{name}={tag}"
    return f"{before}\t{'|'.join(entries.values())}{line[len(row) :]}"


FORMAT = SpanFormat(
    "CoNLL-U tags", (".conllu", ".conllup"), read, one_document=True, fits=fits, rewrite=rewrite
)
