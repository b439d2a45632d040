"""What was read, what was covered or assumed to be, and the report's signature."""

from collections.abc import Mapping, Sequence

from msgspec import Struct, to_builtins

from adjudica.analyses.recall.coders import CoderEvents
from adjudica.analyses.recall.findings import distinct
from adjudica.analyses.recall.options import RecallOptions
from adjudica.base.errors import listing
from adjudica.base.inputs import Input
from adjudica.base.text import counted
from adjudica.pool.account import read_section
from adjudica.pool.reading import LoadedEvents
from adjudica.reports.blocks import Cell, Paragraph, ReportPart, Table
from adjudica.reports.signature import signature


class RowCounts(Struct, frozen=True):
    used: int
    set_aside: Mapping[str, int]
    read: int
    covered: int
    lacking_an_actor: int


def assumptions(coders: CoderEvents, options: RecallOptions) -> list[str]:
    said = []
    if names := [name for name, own in coders.coverage.items() if own.assumed]:
        count = counted(len(coders.coverage[names[0]].random.documents), "document")
        said.append(
            f"Assumed: {listing(names)} covered the {count} named in "
            f"{'any of their files' if len(names) > 1 else 'their file'}. So a document in which "
            "no human found an event is left out, with the systems' events in it. "
            "List the documents with --covered."
        )
    stated = options.covered_codes
    if "" not in stated and (names := [n for n in names if n not in stated]):
        said.append(
            f"Assumed: {listing(names)} looked for every code. If not, give --covered-codes."
        )
    return said


def coverage(coders: CoderEvents) -> ReportPart:
    data = {
        name: {
            "documents": len(own.random.documents),
            "codes": sorted(own.random.codes),
            "targeted": {top: len(scope.documents) for top, scope in own.targeted.items()},
            "assumed": own.assumed,
        }
        for name, own in coders.coverage.items()
    }
    every = set(coders.ontology.tops)
    rows: list[list[Cell]] = [
        [
            name,
            len(own.random.documents),
            "all" if own.random.codes == every else ", ".join(sorted(own.random.codes)),
            sum(len(scope.documents) for scope in own.targeted.values()),
            "assumed" if own.assumed else "stated",
        ]
        for name, own in coders.coverage.items()
    ]
    table = Table("Coverage", ["Gold", "Documents", "For codes", "Targeted", "Source"], rows)
    return ReportPart({"coverage": data}, [table])


def rows_read(loaded: LoadedEvents, coders: CoderEvents) -> ReportPart:
    data = {}
    for name, own in loaded.accounts.items():
        covered = coders.covered(name)
        lacking = distinct(event for event in covered if not event.has_every_actor)
        data[name] = RowCounts(own.used, own.set_aside, own.read, distinct(covered), lacking)
    rows: list[list[Cell]] = [
        ["In coverage", *(own.covered for own in data.values())],
        ["- with an actor not coded", *(own.lacking_an_actor for own in data.values())],
    ]
    note = "An event with an actor not coded is dropped from gold, and kept for a system."
    blocks = [*read_section(loaded.accounts).blocks, Table("", ["Events", *data], rows, note)]
    if excluded := loaded.options.exclude_codes:
        blocks.append(Paragraph(f"Codes left out on all sides: {listing(excluded, 40)}."))
    return ReportPart({"rows": data}, blocks)


def signed(loaded: LoadedEvents, options: RecallOptions, inputs: Sequence[Input]) -> ReportPart:
    settings = to_builtins(loaded.options.settings()) | {
        "covered_codes": dict(options.covered_codes),
        "criterion": options.criterion,
        "proposer": options.proposer,
        "spell_actors": options.spell_actors,
    }
    return signature(settings, inputs, unlisted=[name for name in settings if not settings[name]])
