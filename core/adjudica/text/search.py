"""Finding words in a text that may spell them with other case, spacing or quotation marks."""

import re
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import pairwise

from adjudica.model.span import Range, Span
from adjudica.text.normalize import ONE_FORM

_INK, _LETTER = re.compile(r"\S"), re.compile(r"[^\W_]")
_UNSPACED = 0x0E00
"""From Thai on come the scripts that put no space between words."""


class Searchable:
    def __init__(self, text: str) -> None:
        self.text = text

    def places(self, words: str, whole: bool = True) -> list[Range]:
        """Every place of some words. Unless they must be `whole`, it may cut a word."""
        for folded, offsets, sought in self._views(words):
            found = [
                (offsets[at], offsets[at + len(sought) - 1] + 1) for at in _all(sought, folded)
            ]
            if found := [at for at in found if not (whole and any(map(self._cuts_word, at)))]:
                return found
        return []

    def passage(self, quoted: str) -> Range | None:
        """Where a passage stands, whatever has become of its punctuation."""
        if (start := self.text.find(quoted)) >= 0:
            return start, start + len(quoted)
        (letters, offsets), sought = self._letters, _kept(quoted, _LETTER)[0]
        if not sought or (first := letters.find(sought)) < 0:
            return None
        start, end = offsets[first], offsets[first + len(sought) - 1] + 1
        while start and _is_punctuation(self.text[start - 1]):
            start -= 1
        while end < len(self.text) and _is_punctuation(self.text[end]):
            end += 1
        return start, end

    def _views(self, words: str) -> Iterator[tuple[str, "range | list[int]", str]]:
        """The second is slow to make, and seldom needed."""
        yield self._folded, range(len(self.text)), _fold(words.strip())
        yield *self._ink, _kept(words, _INK)[0]

    def _cuts_word(self, at: int) -> bool:
        pair = self.text[at - 1 : at + 1] if at else ""
        return len(pair) == 2 and pair.isalnum() and ord(max(pair)) < _UNSPACED

    @cached_property
    def _folded(self) -> str:
        return _fold(self.text)

    @cached_property
    def _ink(self) -> tuple[str, list[int]]:
        return _kept(self.text, _INK)

    @cached_property
    def _letters(self) -> tuple[str, list[int]]:
        return _kept(self.text, _LETTER)


def _fold(text: str) -> str:
    """One character for one, so that offsets hold: İ alone grows in lower case."""
    return text.lower() if text.isascii() else text.replace("İ", "i").lower().translate(ONE_FORM)


def _kept(text: str, character: re.Pattern[str]) -> tuple[str, list[int]]:
    offsets = [found.start() for found in character.finditer(text)]
    return "".join(map(_fold(text).__getitem__, offsets)), offsets


def _all(sought: str, text: str) -> Iterator[int]:
    at = text.find(sought) if sought else -1
    while at >= 0:
        yield at
        at = text.find(sought, at + 1)


def _is_punctuation(character: str) -> bool:
    return not (character.isalnum() or character.isspace())


def mention(text: str | None, span: Span | None) -> str | None:
    """The words that a system's offsets point at, if they point at whole words of its text."""
    start, end = span.extent if span else (0, 0)
    if text is None or not 0 <= start < end <= len(text):
        return None
    cuts_word = any(0 < at < len(text) and text[at - 1 : at + 1].isalnum() for at in (start, end))
    return None if cuts_word and text.isascii() else text[start:end].strip() or None


def place_of(span: Span | None, text: str | None, shown: str) -> Range | None:
    """Where the words at a span of a system's own text stand in the sentence that is shown."""
    if not span or not (words := mention(text, span)):
        return None
    return span.extent if shown == text else find_once(words, shown)


def find_once(words: str, sentence: str) -> Range | None:
    """Where words stand in a sentence, whatever their case and spacing, if in just one place."""
    folded, sought = sentence.lower(), re.findall(r"\w+", words.lower())
    if not sought or sought[0] not in folded or len(folded) != len(sentence):
        return None
    found = list(re.finditer(r"\b" + r"\W+".join(sought) + r"\b", folded))
    return found[0].span() if len(found) == 1 else None


def find_actors(
    wordings: Mapping[str, Sequence[Sequence[str]]], sentence: str
) -> dict[str, list[Range]]:
    """Where each role's actor stands, or else its agent. `wordings` has the names of each in turn.

    Words that would do for two roles are marked for neither.
    """
    found = {role: [_places(names, sentence) for names in own] for role, own in wordings.items()}

    def own_places(role: str) -> list[Range]:
        theirs = [at for other in found if other != role for part in found[other] for at in part]
        free = (
            [at for at in part if not any(_overlap(at, t) for t in theirs)] for part in found[role]
        )
        actors, *agents = free
        ends = {start - 1: end for part in agents for start, end in part}
        return [(start, ends.get(end, end)) for start, end in actors] or next(iter(agents), [])

    return {role: own_places(role) for role in found}


def _places(names: Sequence[str], sentence: str) -> list[Range]:
    """Letter case counts in a short name in capitals, or "US" would be found in "told us"."""
    patterns = []
    for name in sorted(set(names), key=lambda name: (-len(name), name)):
        if (words := re.findall(r"\w+", name)) and _may_hold(sentence, words):
            is_short = name.isupper() and len("".join(words)) < 4
            pattern = r"\W+".join(words)
            patterns.append(pattern if is_short else f"(?i:{pattern}s?)")
    found = re.finditer(rf"\b(?:{'|'.join(patterns)})\b", sentence) if patterns else ()
    return [each.span() for each in found]


def _may_hold(sentence: str, words: Sequence[str]) -> bool:
    """Spares compiling a pattern, which is slow. Outside ASCII, only that knows what case is."""
    if not (sentence.isascii() and all(map(str.isascii, words))):
        return True
    folded = sentence.lower()
    return all(word.lower() in folded for word in words)


def _overlap(one: Range, other: Range) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def marks(ranges: Mapping[str, Sequence[Range]]) -> tuple[tuple[int, int, str], ...]:
    """Each role's ranges in text order, or none if any overlap and one must be wrong."""
    found = sorted((*span, role) for role, spans in ranges.items() for span in spans)
    return () if any(a[1] > b[0] for a, b in pairwise(found)) else tuple(found)
