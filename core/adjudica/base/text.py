"""Making users' text safe to show or encode, and wording counts and quotes for messages."""

import re

_CONTROLS = [*range(0x20), *range(0x7F, 0xA0)]
_DIRECTION_OVERRIDES = [*range(0x202A, 0x202F), *range(0x2066, 0x206A)]
_SURROGATES = range(0xD800, 0xE000)
_SURROGATE = re.compile("[\ud800-\udfff]")
_VISIBLE = (
    dict.fromkeys([*_CONTROLS, *_DIRECTION_OVERRIDES, *_SURROGATES], "\ufffd")
    | {code: chr(0x2400 + code) for code in range(0x20)}
    | dict.fromkeys(map(ord, "\t\n\r\v\f\x85\u2028\u2029"), " ")
)


def printable(text: str) -> str:
    """Return one line with control characters replaced one for one, so that offsets hold."""
    return text.translate(_VISIBLE)


def printable_lines(text: str) -> str:
    """Replace control characters as `printable` does, but keep the line breaks."""
    return "\n".join(map(printable, text.split("\n")))


def replace_surrogates(text: str) -> str:
    """Replace each half of an emoji, which JSON can hold but nothing after it could encode."""
    return _SURROGATE.sub("\ufffd", text)


def shorten(text: str) -> str:
    """Cut the middle out of a text that is too long to quote in a message."""
    return text if len(text) <= 60 else f"{text[:30]}…{text[-29:]}"


def plural(count: int, noun: str, irregular: str | None = None) -> str:
    """Return a count with its noun, as in "1 item" or "1,200 items"."""
    return f"{count:,} {noun if count == 1 else irregular or noun + 's'}"


def round_count(count: float) -> int:
    """Round a forecast to the two digits that it can claim."""
    return int(float(f"{count:.2g}"))
