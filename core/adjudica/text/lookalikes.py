"""Characters that pass for the ASCII ones of a tag or a label, such as a Cyrillic O."""

import unicodedata
from collections.abc import Mapping

_TWINS = {
    "CYRILLIC": {"A": "A", "VE": "B", "ES": "C", "IE": "E", "EN": "H", "JE": "J", "KA": "K"}
    | {"EM": "M", "O": "O", "ER": "P", "DZE": "S", "TE": "T", "HA": "X", "U": "Y"}
    | {"BYELORUSSIAN-UKRAINIAN I": "I"},
    "GREEK": {"ALPHA": "A", "BETA": "B", "EPSILON": "E", "ETA": "H", "IOTA": "I", "KAPPA": "K"}
    | {"MU": "M", "NU": "N", "OMICRON": "O", "RHO": "P", "TAU": "T", "CHI": "X", "UPSILON": "Y"}
    | {"ZETA": "Z"},
}
_CAPITALS = {
    unicodedata.lookup(f"{script} CAPITAL LETTER {name}"): latin
    for script, twins in _TWINS.items()
    for name, latin in twins.items()
}
_LATIN = _CAPITALS | {twin.lower(): latin.lower() for twin, latin in _CAPITALS.items()}
_LATIN |= dict.fromkeys("\u2010\u2011\u2012\u2013\u2014\u2212", "-") | {"0": "O"}


def skeleton(word: str) -> str:
    """Return a word with each look-alike replaced by what it passes for."""
    return "".join(map(_passes_for, word))


def find_twins(counts: Mapping[str, int]) -> dict[str, str]:
    """Return each name that only looks like another, with the plainest or commonest of them."""
    meant: dict[str, str] = {}
    for name in sorted(counts, key=lambda name: (name != skeleton(name), -counts[name])):
        meant.setdefault(skeleton(name), name)
    return {name: twin for name in counts if (twin := meant[skeleton(name)]) != name}


def describe_twin(name: str, twin: str) -> str:
    """Say why a name is not the one that it looks like."""
    cause = name_lookalikes(name, twin) or "a letter of another script"
    return f"{name!r} is not {twin!r}: it has {cause}."


def name_lookalikes(word: str, meant: str) -> str:
    """Name the characters by which a word differs from the one that it passes for."""
    return ", and ".join(
        f"{_name(char)} in place of {twin}" if (twin := _passes_for(char)) else _name(char)
        for char in dict.fromkeys(word)
        if _passes_for(char) != char and word.count(char) > meant.count(char)
    )


def _passes_for(char: str) -> str:
    if unicodedata.category(char) == "Cf":  # Invisible, as a zero-width space is.
        return ""
    return _LATIN.get(char) or unicodedata.normalize("NFKC", char)


def _name(char: str) -> str:
    name = unicodedata.name(char, "character").lower()
    name = name.replace("cyrillic", "Cyrillic").replace("greek", "Greek")
    return f"the look-alike {name} (U+{ord(char):04X})"
