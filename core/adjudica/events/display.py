"""Showing unlike systems' sentences and actors in one form, so that they can be judged blind."""

import html
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Self

from adjudica.errors import InputError
from adjudica.events.actor_codes import is_actor_code, spell
from adjudica.tables.read import Field, read_rows

_LAYERS = 20
_BRACKETS = {"LRB": "(", "RRB": ")", "LSB": "[", "RSB": "]", "LCB": "{", "RCB": "}"}
_Rule = tuple[str, str | Callable[[re.Match[str]], str]]

_SPELLING: list[_Rule] = [
    (r"\\[nrt]", " "),
    (r"\\([/*])", r"\1"),
    (r"&(?:amp;)*(amp|lt|gt|quot|apos|nbsp|#\d{1,7});", lambda name: html.unescape(f"&{name[1]};")),
    (r"(?i)-([LR][RSC]B)-", lambda bracket: _BRACKETS[bracket[1].upper()]),
    (r"…", "..."),
    (r"--+|—", " — "),
    (r"</?[\w-]+/?>", r" \g<0> "),
    (r"\s+", " "),
]
_SPACING: list[_Rule] = [
    (r"[`‘] ?", "'"),
    (r"’", "'"),
    (r"(?i) (n't|'(?:s|d|m|re|ve|ll))(?![\w'])", r"\1"),
    (r"\b([Cc]an) not\b(?! only)", r"\1not"),
    (r"(?<=\w\.) \.(?! ?\.)", ""),  # A tokeniser doubles the stop of a final "U.S."
    (r" ([,.;:!?%)\]}'])(?![\w'])", r"\1"),
    (r"([(\[{]) ", r"\1"),
    (r"([$£€#]) (?=\d)", r"\1"),
]
_QUOTE = re.compile(r"""( ?)(``|“|”|(?<=\S)''(?!')"*|(?<!\S)''|"+)( ?)""")
# Either half may stand alone, as when quotes wrapped the article that a sentence began or ended.
_WRAPPED = re.compile(r"“?([^“”]*(?:“[^“”]*”[^“”]*)*)”?")


def plain_sentence(text: str) -> str:
    """Return a sentence as a person would type it, whether it came tokenised, escaped or plain."""
    # Undoing one layer can bare the next, as with an escaped quote around a sentence.
    for _ in range(_LAYERS):
        given, text = text, _apply(_SPACING, _quotes(_apply(_SPELLING, text).strip()))
        if text == given:
            break
    return text


def _apply(rules: list[_Rule], text: str) -> str:
    for pattern, replacement in rules:
        text = re.sub(pattern, replacement, text)
    return text


def _quotes(text: str) -> str:
    """Write double quotes straight and close to their words, and drop those that only wrap."""
    inside = False

    def direct(quote: re.Match[str]) -> str:
        nonlocal inside
        inside = _opens(quote, inside)
        return quote[1] + "“" if inside else "”" + quote[3]

    text = _QUOTE.sub(direct, text)
    wrapped = _WRAPPED.fullmatch(text)
    return re.sub("[“”]", '"', wrapped[1] if wrapped else text)


def _opens(quote: re.Match[str], inside: bool) -> bool:
    """Tell a quote's side by its shape, else by the spaces around it, else by taking turns."""
    before, mark, after = quote.groups()
    following = quote.string[quote.end() : quote.end() + 1]
    if mark in ("``", "“") or quote.start() == 0:
        return True
    if mark == "”" or not following:
        return False
    if before and after:
        return mark != "''" and not inside
    return not after and (bool(before) or following.isalnum())


_AGENT = re.compile(r"(.+) \(([^()]+)\)")
_COLUMNS = (
    Field("actor", ("code", "from", "original"), required=True),
    Field("display", ("display_name", "name", "to", "label"), required=True),
)


def actor_parts(actor: str) -> tuple[str, ...]:
    """Split "Military (Iraq)" into its agent and actor. Any other name is one part."""
    both = _AGENT.fullmatch(actor)
    return both.groups() if both else (actor,)


@dataclass(frozen=True)
class ActorNames:
    """What the judge sees for each actor. The keys of `names` are in lower case."""

    names: Mapping[str, str] = field(default_factory=dict)
    spell_codes: bool = False

    @classmethod
    def load(cls, path: Path | None, spell_codes: bool = False) -> Self:
        """Read a table of `actor, display`, if there is one."""
        names: dict[str, str] = {}
        for line, row in read_rows(path, _COLUMNS) if path else ():
            actor, display = row["actor"], row["display"]
            if not actor or not display:
                raise InputError("a row needs both `actor` and `display`", path=path, line=line)
            if (earlier := names.setdefault(actor.casefold(), display)) != display:
                problem = f"{actor} is shown both as {earlier} and as {display}"
                raise InputError(problem, path=path, line=line, remedy="Keep one of the rows.")
        return cls(names, spell_codes)

    def display(self, actor: str) -> str:
        """Rename the whole actor if the table has it, or else its agent and actor apart."""
        if self.spell_codes and actor.casefold() not in self.names:
            actor = self._spelled(actor)
        if whole := self.names.get(actor.casefold()):
            return whole
        first, *rest = (self.names.get(part.casefold(), part) for part in actor_parts(actor))
        return f"{first} ({rest[0]})" if rest else first

    def _spelled(self, actor: str) -> str:
        parts = actor_parts(actor)
        # An agent from a column of its own, as in "MIL (ISR)", continues the actor's code.
        code = "".join(reversed(parts))
        return (all(map(is_actor_code, parts)) and spell(code, self.names)) or actor
