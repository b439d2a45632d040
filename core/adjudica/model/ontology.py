"""An event ontology: its codes, the strata that they are judged in, and the guidelines."""

import re
import unicodedata
from collections.abc import Collection, Iterable, Mapping
from functools import cached_property, lru_cache

from msgspec import Struct, field

_JOINER = re.compile(r"(?<=[^\W_])[\s_.:-]+(?=[^\W_])")

# A code that went through a numeric column: no zero in front, and perhaps ".0" behind.
_NUMBER = re.compile(r"([1-9][0-9]*|0)(?:[.,]0+)?")


@lru_cache(maxsize=2**12)
def name_key(name: str) -> str:
    """Normalise a type or role name for comparison.

    `Transfer-Money`, `transfer_money` and `TransferMoney` have one key, but 1.1 and 11 do not.
    """
    folded = unicodedata.normalize("NFC", name).casefold()

    def separator(joiner: re.Match[str]) -> str:
        return "." if (folded[joiner.start() - 1] + folded[joiner.end()]).isdigit() else ""

    return "".join(_JOINER.sub(separator, folded).split())


class Role(Struct, frozen=True):
    """An argument role, with the guideline that judges see."""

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
    """The code's own guideline, where it shares a stratum with others."""
    is_relation: bool = False
    """Whether it is the relation of triples, which have a subject, an object and no trigger."""


class Stratum(Struct, frozen=True):
    """One or more top-level codes that are sampled, judged and scored together."""

    name: str
    label: str
    guideline: str


class Ontology(Struct, frozen=True, dict=True, omit_defaults=True):
    """The event types of a task, with their strata and guidelines.

    Codes and strata are in the order of the ontology's file. Sessions store these fields.
    """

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
        """Every code, by name."""
        return {code.code: code for code in self.code_list}

    @cached_property
    def strata(self) -> dict[str, Stratum]:
        """Every stratum, by name."""
        return {stratum.name: stratum for stratum in self.stratum_list}

    @cached_property
    def _by_number(self) -> dict[str, list[str]]:
        """The codes that each number could be, shortest first."""
        numbers: dict[str, list[str]] = {}
        for code in sorted(self.codes, key=len):
            numbers.setdefault(code.lstrip("0") or "0", []).append(code)
        return numbers

    @cached_property
    def tops(self) -> list[str]:
        """The top-level codes, in the file's order."""
        return list(dict.fromkeys(code.top for code in self.code_list))

    @cached_property
    def has_roles(self) -> bool:
        """Whether it is for events with any roles, and not just a source and a target."""
        return bool(self.others) or any(code.roles for code in self.code_list)

    def title(self, stratum: str) -> str:
        """Return a stratum's name with its label, unless the two are the same."""
        label = self.strata[stratum].label
        return stratum if label.casefold() == stratum.casefold() else f"{stratum} {label}"

    def find(self, text: str) -> Code | None:
        """Look a code up, whatever its letter case and the space around it."""
        return self._by_folded_name.get(text.strip().casefold())

    def listed(self, text: str) -> Code | None:
        """Look a code up as `find` does, and also however the words of a type are joined."""
        return self.find(text) or self._by_name_key.get(name_key(text))

    def code(self, text: str) -> Code | None:
        """Look a code up as `listed` does, and put an unlisted type into the stratum `others`."""
        code = self.listed(text)
        return Code(text, text, None, text, self.others) if self.others and not code else code

    def restore(self, text: str) -> tuple[str, ...]:
        """Return every code that `text` could be, had a spreadsheet removed leading zeros.

        In CAMEO "42" can only be 042, "20" is 20 or 020, and "020" is itself. The code as written
        comes first, and an unknown code gives nothing.
        """
        exact = self.find(text)
        candidates = [exact.code] if exact else []
        if number := _NUMBER.fullmatch(text.strip()):
            candidates += self._by_number.get(number[1], ())
        return tuple(dict.fromkeys(candidates))

    def related(self, top: str) -> tuple[str, ...]:
        """Return the top-level codes that are correct in place of `top`, itself among them."""
        return next((group for group in self.related_groups if top in group), (top,))

    def subcodes(self, code: str) -> list[Code]:
        """Return the codes that a correct event can be recoded to: its stratum's, then related."""
        current = self.codes[code]
        merged = [other.top for other in self.codes.values() if other.stratum == current.stratum]
        return list(
            self._subcodes_of(dict.fromkeys([current.top, *merged, *self.related(current.top)]))
        )

    def _subcodes_of(self, tops: Iterable[str]) -> Iterable[Code]:
        for top in tops:
            below = [code for code in self.codes.values() if code.top == top != code.code]
            yield from below or [self.codes[top]]

    @cached_property
    def _by_folded_name(self) -> dict[str, Code]:
        return {name.casefold(): code for name, code in self.codes.items()}

    @cached_property
    def _by_name_key(self) -> dict[str, Code]:
        return {name_key(name): code for name, code in self.codes.items()}


class LabelGuidelines(Struct, frozen=True, omit_defaults=True):
    """What an ontology tells those who mark or curate spans. Sessions store these fields."""

    rules: str = ""
    """What holds for every label."""
    by_label: Mapping[str, str] = {}

    def describe(self, labels: Iterable[str]) -> str:
        """Return the guidelines of some labels, each behind its name."""
        known = (label for label in dict.fromkeys(labels) if self.by_label.get(label))
        return "\n\n".join(f"{label}: {self.by_label[label]}" for label in known)

    @property
    def text(self) -> str:
        """The rules, and then every label's guideline."""
        return f"{self.rules}\n\n{self.describe(self.by_label)}".strip()


def is_under(code: Code, names: Collection[str]) -> bool:
    """Say whether a code is one of `names` or below one, as 0211 is below 021 and 02."""
    parents = [code.code[:n] for n in range(len(code.top), len(code.code)) if code.code.isdigit()]
    return any(name.lower() in names for name in (code.code, code.top, code.stratum, *parents))
