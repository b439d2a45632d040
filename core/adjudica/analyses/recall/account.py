"""What was read, what was covered or assumed to be, and the report's signature."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from itertools import combinations

from msgspec import Struct, to_builtins

from adjudica.analyses.recall.coders import CoderEvent, CoderEvents, RecallOptions, count_distinct
from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import AmbiguousInputError, listing
from adjudica.base.hashes import Input
from adjudica.base.text import plural
from adjudica.io.events.numbering import check_against_other, is_base_assumed
from adjudica.io.options import ReadOptions
from adjudica.model.estimate import Estimate
from adjudica.reports.blocks import Cell, Paragraph, ReportPart, Table, signature
from adjudica.sampling.coverage import Scope
from adjudica.sampling.dyads import DyadPool
from adjudica.sampling.intake import Reason
from adjudica.sampling.pool import UNSHARED, read_section
from adjudica.stats.intervals import clopper_pearson

_SPELT = Diagnostic(
    "applied-remedy",
    "Not all coders give actors as codes, so the codes are spelt out before they are compared. "
    "--no-spell-actors turns that off.",
    "--no-spell-actors",
)
_ASKED_FOR = {Reason.REPEAT.value, Reason.EXCLUDED.value, Reason.TOO_LATE.value}


class RowCounts(Struct, frozen=True):
    """What became of one coder's rows."""

    used: int
    set_aside: Mapping[str, int]
    read: int
    covered: int
    lacking_an_actor: int


def describe_assumptions(coders: CoderEvents, options: RecallOptions) -> list[str]:
    """Say what had to be assumed about the documents and codes that were covered."""
    sentences = []
    if names := [name for name, coverage in coders.coverage.items() if coverage.assumed]:
        count = plural(len(coders.coverage[names[0]].random.documents), "document")
        sentences.append(
            f"Assumed: {listing(names)} covered the {count} named in "
            f"{'any of their files' if len(names) > 1 else 'their file'}. So a document in which "
            "no human found an event is left out, with the systems' events in it. "
            "List the documents with --covered."
        )
    stated = options.covered_codes
    if "" not in stated and (names := [n for n in names if n not in stated]):
        sentences.append(
            f"Assumed: {listing(names)} looked for every code. If not, give --covered-codes."
        )
    return sentences


def coverage_part(coders: CoderEvents) -> ReportPart:
    data = {
        name: {
            "documents": len(covered.random.documents),
            "codes": sorted(covered.random.codes),
            "targeted": {top: len(scope.documents) for top, scope in covered.targeted.items()},
            "assumed": covered.assumed,
        }
        for name, covered in coders.coverage.items()
    }
    all_codes = set(coders.ontology.tops)
    rows: list[list[Cell]] = [
        [
            name,
            len(covered.random.documents),
            "all" if covered.random.codes == all_codes else ", ".join(sorted(covered.random.codes)),
            sum(len(scope.documents) for scope in covered.targeted.values()),
            "assumed" if covered.assumed else "stated",
        ]
        for name, covered in coders.coverage.items()
    ]
    table = Table("Coverage", ["Gold", "Documents", "For codes", "Targeted", "Source"], rows)
    return ReportPart({"coverage": data}, [table])


def rows_part(loaded: DyadPool, coders: CoderEvents) -> ReportPart:
    data = {}
    for name, account in loaded.accounts.items():
        covered = coders.covered(name)
        lacking = count_distinct(event for event in covered if not event.has_every_actor)
        data[name] = RowCounts(
            account.used, account.set_aside, account.read, count_distinct(covered), lacking
        )
    rows: list[list[Cell]] = [
        ["In coverage", *(counts.covered for counts in data.values())],
        ["- with an actor not coded", *(counts.lacking_an_actor for counts in data.values())],
    ]
    note = "An event with an actor not coded is dropped from gold, and kept for a system."
    blocks = [*read_section(loaded.accounts).blocks, Table("", ["Events", *data], rows, note)]
    if excluded := loaded.options.exclude_codes:
        blocks.append(Paragraph(f"Codes left out on all sides: {listing(excluded, 40)}."))
    return ReportPart({"rows": data}, blocks)


def signature_part(loaded: DyadPool, options: RecallOptions, inputs: Sequence[Input]) -> ReportPart:
    settings = to_builtins(loaded.options.settings()) | {
        "covered_codes": dict(options.covered_codes),
        "criterion": options.criterion,
        "proposer": options.proposer,
        "spell_actors": options.spell_actors,
    }
    return signature(settings, inputs, unlisted=[name for name in settings if not settings[name]])


def diagnose_inputs(
    loaded: DyadPool, coders: CoderEvents, options: RecallOptions
) -> list[Diagnostic]:
    """Refuse the doubts about the inputs that an option can settle, and return the others."""
    expected = _ASKED_FOR | {Reason.NO_DOCUMENT.value} if options.documents_are_read else _ASKED_FOR
    for diagnostic in loaded.diagnostics:
        if diagnostic.code == UNSHARED and diagnostic.option:
            problem, remedy = diagnostic.message.splitlines()
            raise AmbiguousInputError(problem, remedy=remedy)
    numbered = {name: _numbered_claims(events) for name, events in coders.events.items()}
    check_against_other(numbered, loaded.options)
    diagnostics = [
        *loaded.diagnostics,
        *([_SPELT] if coders.are_codes_spelt and not options.spell_actors else []),
        *_check_lost_rows(loaded, expected),
        *_check_coverage(loaded, coders),
    ]
    diagnostics += _check_lacking_actors(coders)
    diagnostics += _check_recut_sentences(loaded, coders) if options.documents_are_read else ()
    for a, b in combinations(coders.events, 2):
        if a in coders.coverage and coders.events[a] and coders.events[b]:
            diagnostics += _check_comparable(
                a, coders.events[a], b, coders.events[b], loaded.options
            )
    return diagnostics


def _numbered_claims(events: Sequence[CoderEvent]) -> set[tuple[Hashable, int]]:
    return {
        ((event.doc_id, event.family), event.sentence_number)
        for event in events
        if event.sentence_number is not None
    }


def _check_lost_rows(loaded: DyadPool, expected: set[str]) -> Iterator[Diagnostic]:
    for name, account in loaded.accounts.items():
        lost = {why: n for why, n in account.set_aside.items() if why not in expected}
        if lost:
            reasons = ", ".join(f"{why}: {count:,}" for why, count in lost.items())
            yield Diagnostic(
                "rows-set-aside",
                f"{plural(sum(lost.values()), 'row')} of {name} could not be used ({reasons}). "
                "--set-aside FILE lists them.",
                "--set-aside",
            )


def _check_coverage(loaded: DyadPool, coders: CoderEvents) -> Iterator[Diagnostic]:
    for name in coders.coverage:
        if outside := loaded.accounts[name].used - count_distinct(coders.covered(name)):
            yield Diagnostic(
                "uncovered-events",
                f"Left out: {plural(outside, 'event')} of {name}, outside the documents and codes "
                "that this coder is said to have covered.",
                "--covered",
            )
    for name in coders.systems:
        if not coders.events[name]:
            yield Diagnostic(
                "uncovered-events",
                f"{name} has no event in any covered document. Check the document ids.",
                "--covered",
            )


def _check_recut_sentences(loaded: DyadPool, coders: CoderEvents) -> Iterator[Diagnostic]:
    """A targeted list holds whole texts, and so has lost any sentence numbers of its corpus."""
    scopes = [scope for covered in coders.coverage.values() for scope in covered.targeted.values()]
    unquoted = {file.system for file in loaded.files if not file.has("text")}
    for name in coders.systems:
        events = coders.events[name] if name in unquoted else ()
        if any(scope.holds(event.doc_id, event.top) for event in events for scope in scopes):
            yield Diagnostic(
                "recut-sentences",
                f"{name} gives sentences by number alone, and the targeted documents were cut into "
                "sentences anew. If its corpus came cut already, give that as --documents.",
                "--documents",
            )


def _check_lacking_actors(coders: CoderEvents) -> Iterator[Diagnostic]:
    for name in coders.systems:
        if lacking := count_distinct(
            event for event in coders.events[name] if not event.has_every_actor
        ):
            yield Diagnostic(
                "lacking-actors",
                f"An actor is not coded in {plural(lacking, 'event')} of {name}. Gold keeps no "
                "such event, so by actor code these count as found by no human.",
            )


def _check_comparable(
    a: str, first: Sequence[CoderEvent], b: str, second: Sequence[CoderEvent], options: ReadOptions
) -> Iterator[Diagnostic]:
    if _actors(first).isdisjoint(_actors(second)):
        yield Diagnostic(
            "unlike-actors",
            f"{a} and {b} have no actor in common. If they write actors differently, "
            "give --actor-names.",
        )
    first_keys, second_keys = _sentence_keys(first), _sentence_keys(second)
    shared = first_keys.keys() & second_keys.keys()
    if moved := sum(first_keys[sentence].isdisjoint(second_keys[sentence]) for sentence in shared):
        problem = (
            f"{a} and {b} give different numbers to {moved:,} of the "
            f"{plural(len(shared), 'sentence')} that both quote, and events there cannot match."
        )
        is_open = is_base_assumed(a, options) and is_base_assumed(b, options)
        if is_open and 2 * moved > len(shared) and not options.documents:
            remedy = (
                "Give --documents, or state how they count with --sentence-base NAME:0 or NAME:1."
            )
            raise AmbiguousInputError(problem, remedy=remedy)
        yield Diagnostic("unlike-sentences", problem)
    elif cut := _count_cut_differently(first, second):
        yield Diagnostic(
            "unlike-sentences",
            f"In {plural(cut, 'sentence')} of {a}, {b} quotes more or less of the text, and "
            "events there cannot match. Give sentence numbers in both files, or --documents.",
        )
    elif {event.place for event in first}.isdisjoint(event.place for event in second):
        yield Diagnostic(
            "unshared-sentences",
            f"{a} and {b} have no sentence in common. Check the sentence numbers or texts.",
        )


def _count_cut_differently(first: Sequence[CoderEvent], second: Sequence[CoderEvent]) -> int:
    """Count the first coder's quoted sentences that the second's only overlap."""
    quoted = defaultdict(set)
    for event in second:
        quoted[event.doc_id].add(event.sentence)
    return sum(
        sentence not in quoted[doc_id]
        and any(sentence in other or other in sentence for other in quoted[doc_id])
        for doc_id, sentence in {event.place for event in first}
        if not sentence.startswith("#")
    )


def _actors(events: Sequence[CoderEvent]) -> set[str]:
    return {filler.actor for event in events for filler in event.fillers} - {""}


def _sentence_keys(events: Sequence[CoderEvent]) -> dict[tuple[str, str], set[str]]:
    """Return the keys that each quoted sentence goes by, whatever its spacing."""
    places = defaultdict(set)
    for event in events:
        if event.text:
            places[event.doc_id, event.text.replace(" ", "")].add(event.sentence)
    return places


class Frequency(Struct, frozen=True):
    """The documents that hold an event of some code."""

    count: int
    share: Estimate


class Frequencies(Struct, frozen=True):
    """The frequency of each code, in the random and in the targeted documents."""

    random: Mapping[str, Frequency]
    targeted: Mapping[str, Frequency]


def count_frequencies(coders: CoderEvents, gold: str, codes: Sequence[str]) -> Frequencies:
    covered = coders.coverage[gold]
    targeted = {
        top: _count_documents(coders, gold, scope, [top])[top]
        for top, scope in covered.targeted.items()
    }
    return Frequencies(_count_documents(coders, gold, covered.random, codes), targeted)


def _count_documents(
    coders: CoderEvents, gold: str, scope: Scope, codes: Sequence[str]
) -> dict[str, Frequency]:
    holding: dict[str, set[str]] = {top: set() for top in codes if top in scope.codes}
    for event in coders.gold(gold, scope):
        holding[event.top].add(event.doc_id)
    return {top: _frequency(len(doc_ids), len(scope.documents)) for top, doc_ids in holding.items()}


def _frequency(count: int, total: int) -> Frequency:
    if not total:
        return Frequency(count, Estimate.undefined("no document was covered for every code"))
    return Frequency(count, Estimate(count / total, *clopper_pearson(count / total, total), total))
