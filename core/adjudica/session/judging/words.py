"""Where words begin and end, with no tokenizer: at white space, and around punctuation.

Chinese and Japanese leave no space between words, so each of their characters counts as one.
"""

from collections.abc import Iterator
from unicodedata import category, name

from adjudica.model.span import Range

_JOINER = "\u200d"
_UNSPACED = ("CJK", "HIRAGANA", "KATAKANA", "IDEOGRAPHIC")
"""How the Unicode names of those characters begin."""


def within_word(text: str, at: int) -> bool:
    """Whether the characters on both sides of an offset belong to one word."""
    if not 0 < at < len(text):
        return False
    left, right = text[at - 1], text[at]
    if left.isspace() or right.isspace():
        return False
    if _is_mark(right) or _JOINER in (left, right):
        return True
    if _stands_alone(left) or _stands_alone(right):
        return False
    return right.isalnum() and (left.isalnum() or _is_mark(left))


def starts_word(text: str, at: int) -> bool:
    return at < len(text) and not text[at].isspace() and not within_word(text, at)


def ends_word(text: str, at: int) -> bool:
    return at > 0 and not text[at - 1].isspace() and not within_word(text, at)


def words_in(text: str, start: int, end: int) -> Iterator[Range]:
    """Those that begin in a stretch of the text. A punctuation mark is a word."""
    return (word_at(text, at) for at in range(start, end) if starts_word(text, at))


def word_at(text: str, at: int) -> Range:
    start, end = at, at + 1
    while within_word(text, start):
        start -= 1
    while within_word(text, end):
        end += 1
    return start, end


def _is_mark(character: str) -> bool:
    return category(character).startswith("M")


def _stands_alone(character: str) -> bool:
    return not character.isascii() and name(character, "").startswith(_UNSPACED)
