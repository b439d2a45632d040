"""An event ontology: its codes, the strata that they are judged in, and the guidelines."""

import re
import unicodedata
from collections.abc import Collection, Iterable
from functools import cached_property, lru_cache

from msgspec import Struct, field

_JOINER = re.compile(r"(?<=[^\W_])[\s_.:-]+(?=[^\W_])")


@lru_cache(maxsize=2**12)
def name_key(name: str) -> str:
    """Equal for `Transfer-Money`, `transfer_money` and `TransferMoney`, but not for 1.1 and 11."""
    folded = unicodedata.normalize("NFC", name).casefold()

    def kept(joiner: re.Match[str]) -> str:
        return "." if (folded[joiner.start() - 1] + folded[joiner.end()]).isdigit() else ""

    return "".join(_JOINER.sub(kept, folded).split())


# A code that went through a numeric column: no zero in front, and perhaps ".0" behind.
_NUMBER = re.compile(r"([1-9][0-9]*|0)(?:[.,]0+)?")


class Role(Struct, frozen=True):
    name: str
    guideline: str = ""


class Code(Struct, frozen=True, omit_defaults=True):
    """An event type. A top-level code is its own `top`."""

    code: str
    label: str
    goldstein: float | None
    top: str
    stratum: str
    roles: tuple[Role, ...] = ()
    guideline: str = ""
    """Its own, where it shares a stratum."""


class Stratum(Struct, frozen=True):
    """One or more top-level codes that are sampled, judged and scored together."""

    name: str
    label: str
    guideline: str


class Ontology(Struct, frozen=True, dict=True, omit_defaults=True):
    """Codes and strata are in the order of the ontology's file. Sessions store these fields."""

    name: str
    rules: str
    code_list: tuple[Code, ...] = field(name="codes")
    stratum_list: tuple[Stratum, ...] = field(name="strata")
    related_groups: tuple[tuple[str, ...], ...] = field(name="related")
    recall_excludes: tuple[str, ...]
    others: str | None = None
    """The stratum of every type that is not listed. With none, such a type is an error."""

    @cached_property
    def codes(self) -> dict[str, Code]:
        return {code.code: code for code in self.code_list}

    @cached_property
    def strata(self) -> dict[str, Stratum]:
        return {stratum.name: stratum for stratum in self.stratum_list}

    @cached_property
    def _as_numbers(self) -> dict[str, list[str]]:
        """The codes that each number could be, shortest first."""
        numbers: dict[str, list[str]] = {}
        for code in sorted(self.codes, key=len):
            numbers.setdefault(code.lstrip("0") or "0", []).append(code)
        return numbers

    @cached_property
    def tops(self) -> list[str]:
        return list(dict.fromkeys(code.top for code in self.code_list))

    @cached_property
    def has_roles(self) -> bool:
        """Whether it is for events with any roles, and not just a source and a target."""
        return bool(self.others) or any(code.roles for code in self.code_list)

    def title(self, stratum: str) -> str:
        label = self.strata[stratum].label
        return stratum if label.casefold() == stratum.casefold() else f"{stratum} {label}"

    def find(self, text: str) -> Code | None:
        """Look a code up, whatever its letter case and the space around it."""
        return self._folded.get(text.strip().casefold())

    def listed(self, text: str) -> Code | None:
        """Like `find`, however the words of a type are joined."""
        return self.find(text) or self._keyed.get(name_key(text))

    def code(self, text: str) -> Code | None:
        """Like `listed`, but with a place for any type that `others` takes in."""
        found = self.listed(text)
        return Code(text, text, None, text, self.others) if self.others and not found else found

    def restore(self, text: str) -> tuple[str, ...]:
        """Return every code that `text` could be, had a spreadsheet removed leading zeros.

        In CAMEO "42" can only be 042, "20" is 20 or 020, and "020" is itself. The code as written
        comes first, and an unknown code gives nothing.
        """
        found = self.find(text)
        candidates = [found.code] if found else []
        if number := _NUMBER.fullmatch(text.strip()):
            candidates += self._as_numbers.get(number[1], ())
        return tuple(dict.fromkeys(candidates))

    def related(self, top: str) -> tuple[str, ...]:
        """Return the top-level codes that are correct in place of `top`, itself among them."""
        return next((group for group in self.related_groups if top in group), (top,))

    def subcodes(self, code: str) -> list[Code]:
        """Return what a correct event's code can be put right to: its stratum's, then related."""
        own = self.codes[code]
        merged = [other.top for other in self.codes.values() if other.stratum == own.stratum]
        return list(self._below(dict.fromkeys([own.top, *merged, *self.related(own.top)])))

    def _below(self, tops: Iterable[str]) -> Iterable[Code]:
        for top in tops:
            below = [code for code in self.codes.values() if code.top == top != code.code]
            yield from below or [self.codes[top]]

    @cached_property
    def _folded(self) -> dict[str, Code]:
        return {name.casefold(): code for name, code in self.codes.items()}

    @cached_property
    def _keyed(self) -> dict[str, Code]:
        return {name_key(name): code for name, code in self.codes.items()}


def is_under(code: Code, names: Collection[str]) -> bool:
    """Whether a code is one of `names` or below one, as 0211 is below 021 and 02."""
    parents = [code.code[:n] for n in range(len(code.top), len(code.code)) if code.code.isdigit()]
    return any(name.lower() in names for name in (code.code, code.top, code.stratum, *parents))
