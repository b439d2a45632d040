"""Warnings about an input that did not stop the work, as data that programs can act on."""

from collections import Counter
from collections.abc import Iterable

from msgspec import Struct
from msgspec.structs import replace

BLINDING_CUE = "blinding-cue"
"""The code of a diagnostic that reveals whose item is whose, which no judge may read."""
_REVEALING = {
    "cut-words": "Some offsets cut through words, and may count another way.",
    "literal-values": "Some words that often mean no value were read as values.",
    "missing-values": "Some cells were taken as missing.",
    "requoted-words": "Some values were taken from the text at their offsets.",
    "unfit-offsets": "Some values were not at their stated offsets.",
    "unhidden-items": "A judge who knows of a system's addition can tell whose some items are.",
    "unreadable-answers": "Some of a model's answers could not be read in full.",
    "untyped-events": "Some events have no type.",
}
"""The other codes whose messages tie what a judge sees to an input, each with a blind message."""
CAVEATS = frozenset(
    {
        "absent-labels",
        "continued-answers",
        "cut-words",
        "different-modifiers",
        "empty-annotators",
        "empty-documents",
        "empty-files",
        "extra-documents",
        "foreign-text",
        "idle-annotators",
        "judged-gold",
        "label-slip",
        "lacking-actors",
        "lost-zeros",
        "misnamed-documents",
        "missing-columns",
        "missing-documents",
        "nested-events",
        "no-text",
        "no-trigger",
        "pooled-layers",
        "renamed-documents",
        "recut-sentences",
        "respelled-labels",
        "rows-set-aside",
        "unannotated-documents",
        "unannotated-tokens",
        "uncovered-events",
        "uncurated-links",
        "unfinished-matcher",
        "unfinished-work",
        "unlike-actors",
        "unlike-sentences",
        "unopened-documents",
        "unreadable-answers",
        "unreadable-records",
        "unshared-documents",
        "unshared-names",
        "unshared-sentences",
        "unusable-rows",
    }
)
"""The codes of doubts that bear on a result and that no option settles. A report states them in its
answer and in its Methods."""


class Diagnostic(Struct, frozen=True, omit_defaults=True):
    """One thing that the user should know of an input. Sessions store these fields."""

    code: str
    """A name for the kind of problem, which stays the same when the wording changes."""
    message: str
    option: str | None = None
    """The option that settles it, with its value where that is known, as a shell would take it."""
    count: int = 1
    """How many times it arose."""


def merge_equal(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Return each distinct diagnostic once, with its total count, in the order first met."""
    counts: Counter[Diagnostic] = Counter()
    for diagnostic in diagnostics:
        counts[replace(diagnostic, count=1)] += diagnostic.count
    return [replace(diagnostic, count=count) for diagnostic, count in counts.items()]


def messages(diagnostics: Iterable[Diagnostic]) -> list[str]:
    """Return the distinct messages, in the order first met."""
    return list(dict.fromkeys(diagnostic.message for diagnostic in diagnostics))


def blinded(diagnostic: Diagnostic) -> Diagnostic:
    """Return a diagnostic without anything that would tell a judge whose an item is."""
    if diagnostic.code == BLINDING_CUE and "\n" in diagnostic.message:  # Else it is blind already.
        topic, *_, remedy = diagnostic.message.splitlines()
        return replace(diagnostic, message=f"{topic.removesuffix(':')}. {remedy}")
    if message := _REVEALING.get(diagnostic.code):
        return replace(diagnostic, message=message)
    return diagnostic
