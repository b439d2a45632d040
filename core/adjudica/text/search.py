"""Finding words and actors in a text that may differ in case, spacing or quotation marks."""

import re
from bisect import bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise

from adjudica.model.span import Range, Span
from adjudica.text.normalize import ONE_FORM
from adjudica.text.substrings import Substrings

_NON_SPACE, _LETTER = re.compile(r"\S"), re.compile(r"[^\W_]")
_UNSPACED = 0x0E00
"""The code point of Thai, from which on come the scripts that put no space between words."""


class Searchable:
    """A text in which words are found whatever their case, spacing and quotation marks."""

    def __init__(self, text: str) -> None:
        self.text = text
        self._found: dict[tuple[str, bool], list[Range]] = {}

    def places(self, words: str, whole: bool = True) -> Sequence[Range]:
        """Find every occurrence of some words. Unless they must be `whole`, one may cut a word."""
        if (places := self._found.get((words, whole))) is None:
            places = self._found[words, whole] = self._find(words, whole)
        return places

    def _find(self, words: str, whole: bool) -> list[Range]:
        for folded, offsets, sought in self._views(words):
            matches = [
                (offsets[at], offsets[at + len(sought) - 1] + 1) for at in folded.find_all(sought)
            ]
            if matches := [at for at in matches if not (whole and any(map(self._cuts_word, at)))]:
                return matches
        return []

    def passage(self, quoted: str) -> Range | None:
        """Find a quoted passage, whatever has become of its punctuation."""
        is_at_start = self.text.startswith(quoted)  # A whole novel is slow to look up.
        if (start := 0 if is_at_start else self._verbatim.find(quoted)) is not None:
            return start, start + len(quoted)
        (letters, offsets), sought = self._letters, _filter_characters(quoted, _LETTER)[0]
        if (first := letters.find(sought)) is None:
            return None
        start, end = offsets[first], offsets[first + len(sought) - 1] + 1
        while start and _is_punctuation(self.text[start - 1]):
            start -= 1
        while end < len(self.text) and _is_punctuation(self.text[end]):
            end += 1
        return start, end

    def _views(self, words: str) -> Iterator[tuple[Substrings, "range | list[int]", str]]:
        """Yield forms of the text and the words to search in.

        The second is slow, and seldom used.
        """
        yield self._folded, range(len(self.text)), _fold(words.strip())
        yield *self._without_spaces, _filter_characters(words, _NON_SPACE)[0]

    def _cuts_word(self, at: int) -> bool:
        pair = self.text[at - 1 : at + 1] if at else ""
        return len(pair) == 2 and pair.isalnum() and ord(max(pair)) < _UNSPACED

    @cached_property
    def _verbatim(self) -> Substrings:
        return Substrings(self.text)

    @cached_property
    def _folded(self) -> Substrings:
        return Substrings(_fold(self.text))

    @cached_property
    def _without_spaces(self) -> tuple[Substrings, list[int]]:
        kept, offsets = _filter_characters(self.text, _NON_SPACE)
        return Substrings(kept), offsets

    @cached_property
    def _letters(self) -> tuple[Substrings, list[int]]:
        kept, offsets = _filter_characters(self.text, _LETTER)
        return Substrings(kept), offsets


class SearchableTexts:
    """Some texts, of which the first that holds a passage is wanted. They may be thousands."""

    def __init__(self, texts: Iterable[str]) -> None:
        self._texts = [Searchable(text) for text in texts]

    def passage(self, quoted: str) -> tuple[int, Range] | None:
        """Return the number of that text, and the passage's place in it."""
        for number in self._candidates(quoted):
            if place := self._texts[number].passage(quoted):
                return number, place
        return None

    def _candidates(self, quoted: str) -> Iterator[int]:
        yield from range(len(self._texts))[:1]  # It nearly always does, and needs no index.
        if sought := _filter_characters(quoted, _LETTER)[0]:
            joined, ends = self._letters
            yield from (bisect_right(ends, at) for at in joined.find_all(sought))
        else:
            yield from range(1, len(self._texts))

    @cached_property
    def _letters(self) -> tuple[Substrings, list[int]]:
        letters = [_filter_characters(text.text, _LETTER)[0] + " " for text in self._texts]
        return Substrings("".join(letters)), list(accumulate(map(len, letters)))


def _fold(text: str) -> str:
    """Fold case one character for one, so that offsets hold: İ alone grows in lower case."""
    return text.lower() if text.isascii() else text.replace("İ", "i").lower().translate(ONE_FORM)


def _filter_characters(text: str, character: re.Pattern[str]) -> tuple[str, list[int]]:
    offsets = [match.start() for match in character.finditer(text)]
    return "".join(map(_fold(text).__getitem__, offsets)), offsets


def _is_punctuation(character: str) -> bool:
    return not (character.isalnum() or character.isspace())


def mention(text: str | None, span: Span | None) -> str | None:
    """Return the words at a system's offsets, if those enclose whole words of its text."""
    start, end = span.extent if span else (0, 0)
    if text is None or not 0 <= start < end <= len(text):
        return None
    cuts_word = any(0 < at < len(text) and text[at - 1 : at + 1].isalnum() for at in (start, end))
    return None if cuts_word and text.isascii() else text[start:end].strip() or None


def find_span(span: Span | None, text: str | None, shown: str) -> Range | None:
    """Find the words at a span of a system's own text in the sentence that is shown."""
    if not span or not (words := mention(text, span)):
        return None
    return span.extent if shown == text else find_once(words, shown)


def find_once(words: str, sentence: str) -> Range | None:
    """Find words in a sentence, whatever their case and spacing, if they occur exactly once."""
    folded, sought = sentence.lower(), re.findall(r"\w+", words.lower())
    if not sought or sought[0] not in folded or len(folded) != len(sentence):
        return None
    matches = list(re.finditer(r"\b" + r"\W+".join(sought) + r"\b", folded))
    return matches[0].span() if len(matches) == 1 else None


def find_actors(
    wordings: Mapping[str, Sequence[Sequence[str]]], sentence: str
) -> dict[str, list[Range]]:
    """Find each role's actor in a sentence, or else its agent.

    `wordings` has each role's names for the actor and then for the agent. Words that would do for
    two roles are returned for neither.
    """
    matches = {
        role: [_find_names(names, sentence) for names in parts] for role, parts in wordings.items()
    }

    def unambiguous(role: str) -> list[Range]:
        if not any(matches[role]):
            return []
        taken = [at for other in matches if other != role for part in matches[other] for at in part]
        free = (
            [at for at in part if not any(_overlap(at, t) for t in taken)] for part in matches[role]
        )
        actors, *agents = free
        ends = {start - 1: end for part in agents for start, end in part}
        return [(start, ends.get(end, end)) for start, end in actors] or next(iter(agents), [])

    return {role: unambiguous(role) for role in matches}


def _find_names(names: Sequence[str], sentence: str) -> list[Range]:
    """Find every occurrence of any of these names, preferring the longest."""
    # A pattern is slow to compile. Outside ASCII, only a pattern knows case.
    folded = sentence.lower() if sentence.isascii() else None
    patterns = [
        pattern
        for pattern, needed in _name_patterns(tuple(names))
        if folded is None or all(map(folded.__contains__, needed))
    ]
    matches = re.finditer(rf"\b(?:{'|'.join(patterns)})\b", sentence) if patterns else ()
    return [match.span() for match in matches]


@lru_cache(maxsize=4096)
def _name_patterns(names: tuple[str, ...]) -> list[tuple[str, list[str]]]:
    """Return each name's pattern, longest first, and the words that an ASCII match must have.

    Letter case counts in a short name in capitals, or "US" would be found in "told us".
    """
    patterns = []
    for name in sorted(set(names), key=lambda name: (-len(name), name)):
        if words := re.findall(r"\w+", name):
            is_short = name.isupper() and len("".join(words)) < 4
            pattern = r"\W+".join(words)
            needed = [word.lower() for word in words if word.isascii()]
            patterns.append((pattern if is_short else f"(?i:{pattern}s?)", needed))
    return patterns


def _overlap(one: Range, other: Range) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def role_highlights(ranges: Mapping[str, Sequence[Range]]) -> tuple[tuple[int, int, str], ...]:
    """Return each role's ranges in text order, or none if any overlap and one must be wrong."""
    highlights = sorted((*span, role) for role, spans in ranges.items() for span in spans)
    return () if any(a[1] > b[0] for a, b in pairwise(highlights)) else tuple(highlights)
