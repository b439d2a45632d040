"""Deciding which sheets are of one document, and bringing them onto one text."""

import hashlib
import re
from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from itertools import accumulate, zip_longest

from adjudica.base.errors import InputError
from adjudica.io.common.offsets import BOM, WORD
from adjudica.io.common.spans import AnnotatedDocument
from adjudica.io.formats import docbin, hugging_face
from adjudica.io.formats.tags import columns
from adjudica.model.parse import Parse
from adjudica.model.span import Range


def is_unspaced(sheet: AnnotatedDocument) -> bool:
    """Whether its format holds only tokens, so that its spaces are not the author's."""
    return sheet.form in (columns.FORMAT.name, hugging_face.FORMAT.name)


def identified(sheets: Sequence[AnnotatedDocument]) -> list[tuple[str, AnnotatedDocument]]:
    """Give each sheet its document's id: the stated one, a tool's number, or one from the text."""
    if all(sheet.doc_id for sheet in sheets):
        return [(sheet.doc_id or "", sheet) for sheet in sheets]
    if _are_one_file_each(sheets):
        return [(sheets[0].serial or "", sheet) for sheet in sheets]
    plain = _letters if any(map(is_unspaced, sheets)) else _words
    digests = [hashlib.sha256(plain(sheet.text).encode()).hexdigest()[:12] for sheet in sheets]
    if _serials_agree(sheets, digests):
        return [(sheet.doc_id or sheet.serial or "", sheet) for sheet in sheets]
    stated = {d: s.doc_id for d, s in zip(digests, sheets, strict=True) if s.doc_id}
    repeats: dict[object, dict[str | None, int]] = defaultdict(dict)
    named = []
    for digest, sheet in zip(digests, sheets, strict=True):
        # A text may recur in a corpus. Then each annotator's second is the same document.
        serials = repeats[sheet.annotator, digest]
        repeat = serials.setdefault(sheet.serial, len(serials) + 1)
        name = stated.get(digest, f"text-{digest}") + (f"-{repeat}" if repeat > 1 else "")
        named.append((sheet.doc_id or name, sheet))
    return named


def _are_one_file_each(sheets: Sequence[AnnotatedDocument]) -> bool:
    """Such as gold.tsv and system.tsv, which are meant to be one document even if they differ."""
    are_lone = all(sheet.form == columns.FORMAT.name and not sheet.doc_id for sheet in sheets)
    return are_lone and len({sheet.annotator for sheet in sheets}) == len(sheets)


def _serials_agree(sheets: Sequence[AnnotatedDocument], digests: Sequence[str]) -> bool:
    """Whether all who have a text know it by the same numbers, and nobody uses a number twice."""
    names: dict[tuple[str, str | None], set[str | None]] = defaultdict(set)
    meanings: dict[tuple[str | None, str | None], str] = {}
    for digest, sheet in zip(digests, sheets, strict=True):
        name = sheet.doc_id or sheet.serial
        names[digest, sheet.annotator].add(name)
        if meanings.setdefault((name, sheet.annotator), digest) != digest:
            return False
    every: dict[str, set[str | None]] = defaultdict(set)
    most: Counter[str] = Counter()
    for (digest, _), own in names.items():
        every[digest] |= own
        most[digest] = max(most[digest], len(own))
    return all(None not in ids and len(ids) == most[digest] for digest, ids in every.items())


def common_text(doc_id: str, sheets: Sequence[AnnotatedDocument]) -> str:
    """The one text of a document's sheets, whichever of them came first."""
    model = min(sheets, key=lambda sheet: (sheet.rebuilt, len(sheet.text), sheet.text))
    for sheet in sheets:
        if sheet.text == model.text:
            continue
        if is_unspaced(sheet) or is_unspaced(model):
            if _letters(sheet.text) != _letters(model.text):
                raise _other_tokens(doc_id, model, sheet)
        else:
            plain = _words if sheet.rebuilt else _lines
            if plain(sheet.text) != plain(model.text):
                raise _difference(doc_id, model, sheet, plain)
    return model.text.removeprefix(BOM)


def _words(text: str) -> str:
    return " ".join(text.replace(BOM, " ").split())


def _letters(text: str) -> str:
    return "".join(text.replace(BOM, " ").split())


def _other_tokens(doc_id: str, one: AnnotatedDocument, other: AnnotatedDocument) -> InputError:
    pairs = enumerate(zip_longest(_letters(one.text), _letters(other.text)))
    place = next(place for place, (a, b) in pairs if a != b)

    def around(sheet: AnnotatedDocument) -> tuple[int, str]:
        words = _words(sheet.text).split()
        word = bisect_right(list(accumulate(map(len, words))), place)
        return word + 1, " ".join(words[max(word - 3, 0) : word + 4])

    (_, ours), (number, theirs) = around(one), around(other)
    return InputError(
        f"The tokens of document {doc_id} differ at word {number:,}: {other.annotator} has "
        f"{theirs!r} where {one.annotator} has {ours!r}, in {one.path}.",
        path=other.path,
        line=other.line,
        remedy="Tokens may be cut differently, but must spell the same text. Correct one of them.",
    )


def _lines(text: str) -> str:
    return re.sub("\r\n?", "\n", text.removeprefix(BOM)).rstrip()


def _difference(
    doc_id: str, one: AnnotatedDocument, other: AnnotatedDocument, plain: Callable[[str], str]
) -> InputError:
    first, second = plain(one.text), plain(other.text)
    pairs = enumerate(zip_longest(first, second))
    place = next(place for place, (a, b) in pairs if a != b)
    line = first.count("\n", 0, place) + 1
    where = f"character {place:,}" + (f" (line {line:,} of the text)" if line > 1 else "")
    around = slice(max(place - 15, 0), place + 25)
    return InputError(
        f"The texts of document {doc_id} differ at {where}: {other.annotator} has "
        f"{second[around]!r} where {one.annotator} has {first[around]!r}, in {one.path}.",
        path=other.path,
        line=other.line,
        remedy="Spans can only be compared over the same text.",
    )


def mover(source: str, target: str) -> Callable[[Range], Range]:
    """Map a range with no white space at its ends between texts that differ in white space."""
    if _are_level(source, target):
        return lambda part: part
    (old, old_letters), (new, new_letters) = _word_starts(source), _word_starts(target)

    def move(point: int) -> int:
        word = bisect_right(old, point) - 1
        letter = old_letters[word] + point - old[word]
        word = bisect_right(new_letters, letter, hi=len(new)) - 1
        return new[word] + letter - new_letters[word]

    return lambda part: (move(part[0]), move(part[1] - 1) + 1)


def _are_level(source: str, target: str) -> bool:
    return source == target or source.replace("\n", " ") == target.replace("\n", " ")


def _word_starts(text: str) -> tuple[list[int], list[int]]:
    """In the text, and among its characters that are no white space."""
    words = [word.span() for word in WORD.finditer(text)]
    sizes = (end - start for start, end in words)
    return [start for start, _ in words], list(accumulate(sizes, initial=0))


def moved_parse(parse: Parse, source: str, target: str) -> Parse:
    if _are_level(source, target) or not parse.starts:
        return parse
    ranges = list(map(mover(source, target), zip(parse.starts, parse.ends, strict=True)))
    return parse._replace(starts=[a for a, _ in ranges], ends=[b for _, b in ranges])


_LONGEST_SENTENCE = 200
_STOPS = (".", "!", "?", "。")


def is_tokenised(sheet: AnnotatedDocument) -> bool:
    """Whether its spans are made of its tokens, which then stand in for a model's."""
    return is_unspaced(sheet) or sheet.form == docbin.FORMAT.name


def common_tokens(sheets: Sequence[AnnotatedDocument], text: str) -> tuple[Parse | None, bool]:
    """The first sheet's, cut wherever another's are, and whether any had to be."""
    sheets = list(filter(is_tokenised, sheets)) or [sheet for sheet in sheets if sheet.parse][:1]
    parses = [moved_parse(sheet.parse, sheet.text, text) for sheet in sheets if sheet.parse]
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


def with_sentences(parse: Parse, text: str) -> Parse:
    """Divide at full stops what is too long for a sentence, as some files mark none."""
    sizes = Counter(parse.sentences)
    if max(sizes.values(), default=0) <= _LONGEST_SENTENCE:
        return parse
    sentences, number, last, has_ended = [], -1, -1, False
    for start, end, own in zip(parse.starts, parse.ends, parse.sentences, strict=True):
        number += own != last or (has_ended and sizes[own] > _LONGEST_SENTENCE)
        sentences.append(number)
        last, has_ended = own, text[start:end] in _STOPS
    return parse._replace(sentences=sentences)
