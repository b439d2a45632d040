"""Detokenising tokens and word pieces, while keeping track of where each token went."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import accumulate, pairwise
from typing import TypeVar

from msgspec.structs import replace

from adjudica.io.common.events import BAD_EVENT, UnreadableError
from adjudica.model.event import Argument, Event, Trigger
from adjudica.model.parse import Parse, Token
from adjudica.model.span import Span
from adjudica.text.normalize import letters

_Part = TypeVar("_Part", Argument, Trigger)
_TOKEN_SPELLINGS = {
    "-lrb-": "(",
    "-rrb-": ")",
    "-lsb-": "[",
    "-rsb-": "]",
    "-lcb-": "{",
    "-rcb-": "}",
}
_TOKEN_SPELLINGS |= {"``": '"', "''": '"'}
_APOSTROPHES = ("'", "\u2019")
_CLITICS = ("s", "t", "d", "m", "re", "ve", "ll")
_OPENING = {*"([{$£¿¡\u201c\u2018", "``"}
_CLOSING = {*".,;:!?%)]}…\u201d\u2019", "...", "''", "n't", "n\u2019t"}
_CLOSING |= {mark + clitic for mark in _APOSTROPHES for clitic in _CLITICS}
_UNSPACED = re.compile("[\u3000-\u30ff\u3400-\u9fff\uff00-\uffef]")
"""The characters of Chinese and Japanese, which put no space between words."""
_TOKENISED = re.compile(r"\s##\w|\s[,.](?:\s|$)")


class DetokenizedText:
    """A text made from tokens, which knows where each of them went."""

    def __init__(self, tokens: Sequence[str]) -> None:
        tokens = [token.strip() for token in tokens]
        forms = [_surface_form(token) for token in tokens]
        spaced = [
            " " * gap + form for gap, form in zip(_spaces_before(tokens, forms), forms, strict=True)
        ]
        self.text = "".join(spaced)
        self._ends = list(accumulate(map(len, spaced)))
        self._starts = [end - len(form) for end, form in zip(self._ends, forms, strict=True)]

    def span(self, first: int, stop: int) -> Span | None:
        """Return the span of the tokens from `first` up to `stop`, if there are such tokens."""
        in_range = 0 <= first < stop <= len(self._ends)
        return Span(((self._starts[first], self._ends[stop - 1]),)) if in_range else None

    def place(self, first: int, stop: int, stated: str | None = None) -> tuple[str, Span | None]:
        """Return these tokens' words and span, or the `stated` words alone if they are others."""
        span = self.span(first, stop)
        words = self.text[slice(*span.extent)] if span else ""
        if stated and _letters_of(stated) != _letters_of(words):
            return join_words(stated), None
        return words, span

    def words(self, first: int, stop: int, stated: str | None = None) -> tuple[str, Span | None]:
        """Return what `place` does, but raise `UnreadableError` if there are no words."""
        words, span = self.place(first, stop, stated)
        if not words.strip():
            raise UnreadableError(f"{BAD_EVENT}: it points outside the {len(self._ends):,} tokens")
        return words, span

    def find(self, stated: str) -> str:
        """Return the text's own spelling of words that differ only in punctuation and spaces."""
        words, sought = join_words(stated), _letters_of(stated)
        if words in self.text or not sought:
            return words
        all_letters, firsts, stops = self._letters
        for match in re.finditer(re.escape(sought), all_letters):
            if match.start() in firsts and match.end() in stops:
                spelling = self.place(firsts[match.start()], stops[match.end()])[0]
                return (
                    f"{spelling})"
                    if spelling.count("(") > spelling.count(")") and f"{spelling})" in self.text
                    else spelling
                )
        return words

    @cached_property
    def _letters(self) -> tuple[str, dict[int, int], dict[int, int]]:
        """Its letters and digits, and the token that starts or stops at each place in them."""
        parts = [_letters_of(self.text[a:b]) for a, b in zip(self._starts, self._ends, strict=True)]
        bounds = pairwise(accumulate(map(len, parts), initial=0))
        words = [(index, start, end) for index, (start, end) in enumerate(bounds) if start < end]
        return "".join(parts), {s: i for i, s, _ in words}, {e: i + 1 for i, _, e in words}

    def sentences(self, lengths: Iterable[int]) -> Parse:
        """Return a parse with a token for each sentence, given the number of tokens in each."""
        spans = (self.span(*bounds) for bounds in pairwise(accumulate(lengths, initial=0)))
        return Parse.of(([Token(*span.extent, 0)] for span in spans if span), has_heads=False)


def join_words(text: str) -> str:
    """Detokenise a text whose tokens are separated by spaces."""
    return DetokenizedText(text.split()).text


def detokenize_events(text: str, events: Iterable[Event]) -> tuple[str, tuple[Event, ...]]:
    """Detokenise a text, and move its events' words and spans to fit."""
    tokens = list(re.finditer(r"\S+", text))
    detokenized = DetokenizedText([token[0] for token in tokens])
    firsts = {token.start(): index for index, token in enumerate(tokens)}
    stops = {token.end(): index + 1 for index, token in enumerate(tokens)}

    def move(part: _Part) -> _Part:
        start, end = part.span.extent if part.span else (-1, -1)
        words, span = detokenized.place(firsts.get(start, 0), stops.get(end, 0), part.text)
        return replace(part, text=words if span else detokenized.find(part.text), span=span)

    def with_aliases(argument: Argument) -> Argument:
        aliases = dict.fromkeys(map(detokenized.find, argument.aliases))
        return replace(
            argument, aliases=tuple(alias for alias in aliases if alias != argument.text)
        )

    return detokenized.text, tuple(
        replace(
            event,
            trigger=move(event.trigger) if event.trigger else None,
            arguments=tuple(with_aliases(move(argument)) for argument in event.arguments),
        )
        for event in events
    )


def looks_tokenised(text: str) -> bool:
    """Say whether a text has word pieces, or spaces before its commas or full stops."""
    return bool(_TOKENISED.search(text))


def _is_word_piece(token: str) -> bool:
    return token.startswith("##") and token[2:3] not in ("", "#")


def _surface_form(token: str) -> str:
    return token[2:] if _is_word_piece(token) else _TOKEN_SPELLINGS.get(token.lower(), token)


def _letters_of(text: str) -> str:
    return letters("".join(map(_surface_form, text.split())))


def _is_inside_word(before: str, mark: str, after: str) -> bool:
    """Say whether a punctuation mark stands inside a word or a number."""
    if mark in ("-", "/"):
        return before[-1:].isalnum() and after[:1].isalnum()
    if mark in _APOSTROPHES:
        return after.lower() in _CLITICS
    in_number = mark in (",", ".") and before.isdecimal() and len(before) < 4 and after.isdecimal()
    return in_number and (mark == "." or len(after) == 3)


def _spaces_before(tokens: Sequence[str], forms: Sequence[str]) -> list[bool]:
    """Return whether a space goes before each token."""
    gaps, quoting, quoted = [False, *[True] * len(tokens)], False, False
    for index, (token, form) in enumerate(zip(tokens, forms, strict=True)):
        before = forms[index - 1] if index else ""
        after = forms[index + 1] if index + 1 < len(forms) else ""
        opens = token in _OPENING or form in _OPENING or (token == '"' and not quoting)
        closes = form.lower() in _CLOSING or (form == '"' and not opens) or _is_word_piece(token)
        quoting = opens if form == '"' else quoting
        closes = closes or (form in _APOSTROPHES and before.endswith("s") and not quoted)
        links = _is_inside_word(before, form, after)
        if form == "'" and not (links or closes):
            opens, closes, quoted = not quoted, quoted, not quoted
        closes = closes or before == form == "-"
        if closes or links or (_UNSPACED.match(form) and _UNSPACED.match(before[-1:])):
            gaps[index] = False
        is_initial = form == "." and len(before) == len(after) == 1 and (before + after).isalpha()
        if opens or links or (is_initial and forms[index + 2 : index + 3] == ["."]):
            gaps[index + 1] = False
    return gaps[:-1]
