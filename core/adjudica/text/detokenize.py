"""One plain form of a sentence, so that a judge cannot tell systems by their tokenisers."""

import html
import re
from collections.abc import Callable

_MAX_PASSES = 20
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


def detokenize(text: str) -> str:
    """Return a sentence as a person would type it, whether it came tokenised, escaped or plain."""
    # Undoing one layer can bare the next, as with an escaped quote around a sentence.
    for _ in range(_MAX_PASSES):
        before, text = (
            text,
            _apply_rules(_SPACING, _straighten_quotes(_apply_rules(_SPELLING, text).strip())),
        )
        if text == before:
            break
    return text


def _apply_rules(rules: list[_Rule], text: str) -> str:
    for pattern, replacement in rules:
        text = re.sub(pattern, replacement, text)
    return text


def _straighten_quotes(text: str) -> str:
    """Write double quotes straight and close to their words, and drop those that only wrap."""
    inside = False

    def direct(quote: re.Match[str]) -> str:
        nonlocal inside
        inside = _is_opening(quote, inside)
        return quote[1] + "“" if inside else "”" + quote[3]

    text = _QUOTE.sub(direct, text)
    wrapped = _WRAPPED.fullmatch(text)
    return re.sub("[“”]", '"', wrapped[1] if wrapped else text)


def _is_opening(quote: re.Match[str], inside: bool) -> bool:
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
