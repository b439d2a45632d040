"""The tokens that annotators' files bring, as one set for each document."""

from bisect import bisect_right
from collections import Counter
from collections.abc import Sequence

from adjudica.formats.shared.sheets import AnnotatedDocument
from adjudica.formats.span_formats import docbin
from adjudica.formats.spans.alignment import is_unspaced, moved_parse
from adjudica.model.parse import Parse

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
