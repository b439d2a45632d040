"""Deciding which annotated documents are the same, and aligning them on one text and tokens."""

import hashlib
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from itertools import accumulate, zip_longest

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError
from adjudica.io.common.contract import SpanFormat
from adjudica.io.common.events import TEXT_ID
from adjudica.io.common.offsets import BOM, WORD, normalize_ranges
from adjudica.io.common.repeats import settle_repeats
from adjudica.io.common.spans import AnnotatedDocument
from adjudica.io.formats import docbin, hugging_face, prodigy, taggers
from adjudica.io.formats.tags import columns, conllu
from adjudica.io.registry import formats
from adjudica.io.teams import NamedText, match_equal_texts, shared_name
from adjudica.model.parse import Parse
from adjudica.model.span import Range, Span

_ONE_DOCUMENT = {form.name for form in formats(SpanFormat) if form.one_document}
_OF_TOKENS = {
    form.name for form in (columns.FORMAT, conllu.FORMAT, hugging_face.FORMAT, taggers.TOKENS)
}
_LONGEST_SENTENCE = 200
_STOPS = (".", "!", "?", "。")


def assign_ids(
    annotated_docs: Sequence[AnnotatedDocument], legacy_rules: bool
) -> list[tuple[str, AnnotatedDocument]]:
    """Give each document its id: the stated one, a tool's number, or a hash of the text.

    Under the `legacy_rules` of old sessions, the unnumbered records of one text are one document,
    and files that are named differently give it no name.
    """
    if all(annotated.doc_id for annotated in annotated_docs):
        return [(annotated.doc_id or "", annotated) for annotated in annotated_docs]
    if _are_one_file_each(annotated_docs):
        name = "" if legacy_rules else _name_of_files(annotated_docs)
        return [(name or annotated_docs[0].serial or "", annotated) for annotated in annotated_docs]
    normalize = remove_spaces if any(map(has_only_tokens, annotated_docs)) else _collapse_spaces
    digests = [
        hashlib.sha256(normalize(annotated.text).encode()).hexdigest()[:12]
        for annotated in annotated_docs
    ]
    if _serials_agree(annotated_docs, digests):
        return [
            (annotated.doc_id or annotated.serial or "", annotated) for annotated in annotated_docs
        ]
    stated = {d: s.doc_id for d, s in zip(digests, annotated_docs, strict=True) if s.doc_id}
    stated = stated if legacy_rules else _names_of_lone_files(annotated_docs, digests) | stated
    repeats: dict[object, dict[object, int]] = defaultdict(dict)
    apart = () if legacy_rules else _texts_of_several_documents(annotated_docs, digests)
    identified_docs = []
    for digest, annotated in zip(digests, annotated_docs, strict=True):
        # A text may recur in a corpus. Then each annotator's second is the same document.
        serials = repeats[annotated.annotator, digest]
        record = annotated.serial or (annotated.line if digest in apart else None)
        repeat = serials.setdefault(record, len(serials) + 1)
        name = stated.get(digest, TEXT_ID + digest) + (f"-{repeat}" if repeat > 1 else "")
        identified_docs.append((annotated.doc_id or name, annotated))
    return identified_docs


def merge_equal_texts(
    annotated_docs: Sequence[AnnotatedDocument],
) -> tuple[list[AnnotatedDocument], list[Diagnostic]]:
    """Give one id to the documents whose text annotators have under different ones."""
    has_spaces = not any(has_only_tokens(doc) or doc.rebuilt for doc in annotated_docs)
    normalize = cache(_normalize_line_ends if has_spaces else remove_spaces)
    renamed, diagnostics = match_equal_texts(
        [
            NamedText(doc.annotator or "", doc.doc_id or "", normalize(doc.text), _is_file(doc))
            for doc in annotated_docs
        ]
    )
    return [
        doc._replace(doc_id=renamed[doc.doc_id]) if doc.doc_id in renamed else doc
        for doc in annotated_docs
    ], diagnostics


def common_text(doc_id: str, annotated_docs: Sequence[AnnotatedDocument]) -> str:
    """Return the one text of a document's versions, whatever their order.

    Refuse any that differ.
    """
    reference = min(
        annotated_docs,
        key=lambda annotated: (annotated.rebuilt, len(annotated.text), annotated.text),
    )
    for annotated in annotated_docs:
        if annotated.text == reference.text:
            continue
        if has_only_tokens(annotated) or has_only_tokens(reference):
            if remove_spaces(annotated.text) != remove_spaces(reference.text):
                raise _token_mismatch_error(doc_id, reference, annotated)
        else:
            normalize = _collapse_spaces if annotated.rebuilt else _normalize_line_ends
            if normalize(annotated.text) != normalize(reference.text):
                raise _text_mismatch_error(doc_id, reference, annotated, normalize)
    return reference.text.removeprefix(BOM)


def common_tokens(
    annotated_docs: Sequence[AnnotatedDocument], text: str
) -> tuple[Parse | None, bool]:
    """Return the first version's tokens, cut wherever another's are, and whether any were cut."""
    annotated_docs = (
        list(filter(is_tokenised, annotated_docs))
        or [annotated for annotated in annotated_docs if annotated.parse][:1]
    )
    parses = [
        map_parse(annotated.parse, annotated.text, text)
        for annotated in annotated_docs
        if annotated.parse
    ]
    if not parses:
        return None, False
    first = parses[0]
    if all(parse[:2] == first[:2] for parse in parses[1:]):
        return first, False
    starts = sorted({start for parse in parses for start in parse.starts})
    ends = sorted({end for parse in parses for end in parse.ends})
    if len(starts) != len(ends):
        return first, True
    sentences = [first.sentences[bisect_right(first.starts, start) - 1] for start in starts]
    return Parse(starts, ends, [0] * len(starts), sentences, has_heads=False), True


def has_only_tokens(annotated: AnnotatedDocument) -> bool:
    """Say whether a document's format holds only tokens, and not the author's spaces."""
    return annotated.format_name in _OF_TOKENS


def range_mapper(source: str, target: str) -> Callable[[Range], Range]:
    """Return a function that maps a trimmed range between texts that differ only in white space."""
    if _have_same_offsets(source, target):
        return lambda part: part
    (old, old_letters), (new, new_letters) = _word_starts(source), _word_starts(target)

    def move(point: int) -> int:
        word = bisect_right(old, point) - 1
        letter = old_letters[word] + point - old[word]
        word = bisect_right(new_letters, letter, hi=len(new)) - 1
        return new[word] + letter - new_letters[word]

    return lambda part: (move(part[0]), move(part[1] - 1) + 1)


def map_parse(parse: Parse, source: str, target: str) -> Parse:
    """Move a parse onto a text that differs only in white space."""
    if _have_same_offsets(source, target) or not parse.starts:
        return parse
    ranges = list(map(range_mapper(source, target), zip(parse.starts, parse.ends, strict=True)))
    return parse._replace(starts=[a for a, _ in ranges], ends=[b for _, b in ranges])


def is_tokenised(annotated: AnnotatedDocument) -> bool:
    """Say whether a document's spans are made of its tokens, which then replace a model's."""
    return has_only_tokens(annotated) or annotated.format_name == docbin.FORMAT.name


def split_long_sentences(parse: Parse, text: str) -> Parse:
    """Divide at full stops what is too long for a sentence, as some files mark none."""
    sizes = Counter(parse.sentences)
    if max(sizes.values(), default=0) <= _LONGEST_SENTENCE:
        return parse
    sentences, number, last, has_ended = [], -1, -1, False
    for start, end, sentence in zip(parse.starts, parse.ends, parse.sentences, strict=True):
        number += sentence != last or (has_ended and sizes[sentence] > _LONGEST_SENTENCE)
        sentences.append(number)
        last, has_ended = sentence, text[start:end] in _STOPS
    return parse._replace(sentences=sentences)


def _texts_of_several_documents(
    annotated_docs: Sequence[AnnotatedDocument], digests: Sequence[str]
) -> set[str]:
    """Return the texts whose records with no id are a document each.

    Prodigy knows a task by its text, and a text in two files is no recurrence in one corpus.
    """
    counts = Counter(zip(digests, (a.path for a in annotated_docs), strict=True))
    recurring = {digest for (digest, _), count in counts.items() if count > 1}
    records: dict[str, dict[str | None, list[AnnotatedDocument]]] = defaultdict(dict)
    for digest, annotated in zip(digests, annotated_docs, strict=True):
        if digest in recurring:
            records[digest].setdefault(annotated.annotator, []).append(annotated)
    return {
        digest
        for digest, by_annotator in records.items()
        if all(
            len({copy.path for copy in copies}) == 1
            and not (copies[1:] and copies[0].format_name == prodigy.FORMAT.name)
            for copies in by_annotator.values()
        )
        and settle_repeats([[*map(span_set, copies)] for copies in by_annotator.values()])
        == "several"
    }


def span_set(annotated: AnnotatedDocument) -> frozenset[Span]:
    """Return a document's bare spans, trimmed, to compare with another copy's."""
    trimmed = ((normalize_ranges(span, annotated.text), span.label) for span in annotated.spans)
    return frozenset(Span(tuple(ranges), label) for ranges, label in trimmed if ranges)


def _is_file(annotated: AnnotatedDocument) -> bool:
    """Say whether a document is a file of its own, and so is named after it."""
    return annotated.format_name in _ONE_DOCUMENT


def _name_of_files(copies: Sequence[AnnotatedDocument]) -> str:
    return shared_name([c.serial or "" for c in copies], {c.annotator or "" for c in copies})


def _names_of_lone_files(
    annotated_docs: Sequence[AnnotatedDocument], digests: Sequence[str]
) -> dict[str, str]:
    """Name each text after the files that hold it, unless another text could have that name."""
    copies = defaultdict(list)
    for digest, annotated in zip(digests, annotated_docs, strict=True):
        if annotated.serial and _is_file(annotated):
            copies[digest].append(annotated)
    names = {digest: _name_of_files(own) for digest, own in copies.items()}
    uses = Counter([*names.values(), *(annotated.doc_id for annotated in annotated_docs)])
    return {digest: name for digest, name in names.items() if name and uses[name] == 1}


def _are_one_file_each(annotated_docs: Sequence[AnnotatedDocument]) -> bool:
    """Detect files such as gold.tsv and system.tsv, which are one document even if they differ."""
    are_lone = all(
        annotated.format_name == columns.FORMAT.name and not annotated.doc_id
        for annotated in annotated_docs
    )
    return are_lone and len({annotated.annotator for annotated in annotated_docs}) == len(
        annotated_docs
    )


def _serials_agree(annotated_docs: Sequence[AnnotatedDocument], digests: Sequence[str]) -> bool:
    """Say whether all who have a text know it by the same numbers, and none is used twice."""
    names: dict[tuple[str, str | None], set[str | None]] = defaultdict(set)
    meanings: dict[tuple[str | None, str | None], str] = {}
    for digest, annotated in zip(digests, annotated_docs, strict=True):
        name = annotated.doc_id or annotated.serial
        names[digest, annotated.annotator].add(name)
        if meanings.setdefault((name, annotated.annotator), digest) != digest:
            return False
    all_names: dict[str, set[str | None]] = defaultdict(set)
    max_names: Counter[str] = Counter()
    for (digest, _), serials in names.items():
        all_names[digest] |= serials
        max_names[digest] = max(max_names[digest], len(serials))
    return all(
        None not in ids and len(ids) == max_names[digest] for digest, ids in all_names.items()
    )


def _collapse_spaces(text: str) -> str:
    return " ".join(text.replace(BOM, " ").split())


def remove_spaces(text: str) -> str:
    return "".join(text.replace(BOM, " ").split())


def _token_mismatch_error(
    doc_id: str, reference: AnnotatedDocument, other: AnnotatedDocument
) -> InputError:
    pairs = enumerate(zip_longest(remove_spaces(reference.text), remove_spaces(other.text)))
    place = next(place for place, (a, b) in pairs if a != b)

    def around(annotated: AnnotatedDocument) -> tuple[int, str]:
        words = _collapse_spaces(annotated.text).split()
        word = bisect_right(list(accumulate(map(len, words))), place)
        return word + 1, " ".join(words[max(word - 3, 0) : word + 4])

    (_, first_words), (number, second_words) = around(reference), around(other)
    return InputError(
        f"The tokens of document {doc_id} differ at word {number:,}: {other.annotator} has "
        f"{second_words!r} where {reference.annotator} has {first_words!r}, in {reference.path}.",
        path=other.path,
        line=other.line,
        remedy="Tokens may be cut differently, but must spell the same text. Correct one of them.",
    )


def _normalize_line_ends(text: str) -> str:
    return re.sub("\r\n?", "\n", text.removeprefix(BOM)).rstrip()


def _text_mismatch_error(
    doc_id: str,
    reference: AnnotatedDocument,
    other: AnnotatedDocument,
    normalize: Callable[[str], str],
) -> InputError:
    first, second = normalize(reference.text), normalize(other.text)
    pairs = enumerate(zip_longest(first, second))
    place = next(place for place, (a, b) in pairs if a != b)
    line = first.count("\n", 0, place) + 1
    where = f"character {place:,}" + (f" (line {line:,} of the text)" if line > 1 else "")
    around = slice(max(place - 15, 0), place + 25)
    return InputError(
        f"The texts of document {doc_id} differ at {where}: {other.annotator} has "
        f"{second[around]!r} where {reference.annotator} has {first[around]!r}, "
        f"in {reference.path}.",
        path=other.path,
        line=other.line,
        remedy="Spans can only be compared over the same text.",
    )


def _have_same_offsets(source: str, target: str) -> bool:
    return source == target or source.replace("\n", " ") == target.replace("\n", " ")


def _word_starts(text: str) -> tuple[list[int], list[int]]:
    """Return where each word starts in the text, and in the text without its white space."""
    words = [word.span() for word in WORD.finditer(text)]
    sizes = (end - start for start, end in words)
    return [start for start, _ in words], list(accumulate(sizes, initial=0))
