"""Labels that look like a slip of another, such as PERSNO beside PERSON."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from os.path import commonprefix

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import listing
from adjudica.base.text import plural
from adjudica.model.ontology import name_key

_RARER = 5
"""A mistyped label is at least so many times rarer than the one that was meant."""
_SHORTEST = 3


def find_label_slips(labels: Mapping[str, Iterable[str]]) -> Iterator[Diagnostic]:
    """Warn of each likely slip, given every use of a label by each annotator."""
    uses: dict[str, Counter[str]] = defaultdict(Counter)
    for annotator, used in labels.items():
        for label, count in Counter(filter(None, used)).items():
            uses[label][annotator] = count
    ranked = sorted(uses, key=lambda label: (-uses[label].total(), label))
    keys = {label: name_key(label) for label in ranked}
    for place, label in enumerate(ranked):
        own = uses[label]
        for meant in ranked[:place]:
            if keys[label] == keys[meant] or (
                len(own) < len(labels) and _is_slip(keys[label], keys[meant], own, uses[meant])
            ):
                yield Diagnostic(
                    "label-slip",
                    f"The label {label!r}, used {plural(own.total(), 'time')} by "
                    f"{listing(sorted(own), 3)}, looks like a slip of {meant!r} "
                    f"({uses[meant].total():,}). They count as two labels.",
                )
                break


def _is_slip(label: str, meant: str, uses: Counter[str], meant_uses: Counter[str]) -> bool:
    """Detect a rare misspelling, or some annotators' own spelling or abbreviation."""
    shorter, longer = sorted((label, meant), key=len)
    start = len(commonprefix([shorter, longer]))  # noqa: RUF071
    rest, other = shorter[start:], longer[start:]
    # Numbered labels, such as ARG1 or CAMEO's codes, are meant to be one character apart.
    if len(shorter) < _SHORTEST or rest[:1].isdigit() or other[:1].isdigit():
        return False
    is_swap = rest[:2] == other[1::-1] and rest[2:] == other[2:]
    is_typo = is_swap or other[1:] in (rest, rest[1:])
    if uses.keys().isdisjoint(meant_uses):
        return is_typo or not rest
    return is_typo and _RARER * uses.total() <= meant_uses.total()
