"""The report of a coding session, and its documents in our own form."""

from collections.abc import Iterator, Mapping, Sequence
from typing import cast

from adjudica.base.errors import InputError, listing
from adjudica.base.text import plural
from adjudica.compare.coders import CoderPair, dyad_method, pair_table, summarize_pairs
from adjudica.compare.report import event_method
from adjudica.compare.units import INTERVAL_METHOD
from adjudica.io.events.coded import export_event_rows, export_span_rows
from adjudica.reports.blocks import (
    Block,
    Cell,
    Paragraph,
    Report,
    Section,
    Summary,
    Table,
)
from adjudica.session.results import ExportTable, Results
from adjudica.tasks.coding.gold import CodingStudy, corpus_of
from adjudica.tasks.coding.kind import CodingKind, EventCoding
from adjudica.tasks.coding.scores import CoderYield, compare_coders, count_yields

_BLIND = (
    "Each coder read their documents in random order, and saw no other coder's work and no "
    "system's. Only finished documents count, and rulings enter none of these scores."
)


def score(study: CodingStudy) -> Report:
    kind = cast(CodingKind, study.session.kind)
    yields, pairs = count_yields(study, kind), list(compare_coders(study, kind))
    total, teams = len(study.items), study.session.assignments
    finished = sum(
        {*teams[name]} <= outcome.answers.keys() for name, outcome in study.outcomes.items()
    )
    data = {"documents": {"total": total, "finished": finished}}
    state = f"{finished:,} of {plural(total, 'document')} finished by all of their coders."
    state = f"Provisional: {state}" if finished < total else state
    methods = f"{_BLIND} {_matching_method(kind, pairs)} {INTERVAL_METHOD}"
    sections = [
        Section(f"{kind.noun.capitalize()}s", list(_yield_tables(yields, kind))),
        Section("Judges", [pair_table(pairs)]),
        Section("Methods", [Paragraph(methods)]),
    ]
    marked = listing(f"{name} {coder.marked:,}" for name, coder in yields.items())
    sentences, _, chart, _ = summarize_pairs(pairs)
    opening = [state] * (finished == total) + [
        f"{kind.noun.capitalize()}s in finished documents: {marked}."
    ]
    finding = Summary([*opening, *sentences], state * (finished < total), chart)
    everything = data | {"coders": yields, "coder_pairs": pairs}
    return Report("Coding", everything, sections, state, finding)


def _yield_tables(yields: Mapping[str, CoderYield], kind: CodingKind) -> Iterator[Block]:
    things = f"{kind.noun.capitalize()}s"
    rows: list[list[Cell]] = [
        [n, y.documents, y.empty, y.marked, y.begun] for n, y in yields.items()
    ]
    columns = ["Coder", "Documents finished", "Of those, empty", things, "Begun"]
    yield Table("", columns, rows, f"{things} of a document count once it is finished.")
    if types := sorted({name for coder in yields.values() for name in coder.types}):
        by, named = ("type", kind.named) if isinstance(kind, EventCoding) else ("label", str)
        rows = [[named(t), *(coder.types.get(t, 0) for coder in yields.values())] for t in types]
        note = "A document with two coders counts for each." if len(yields) > 1 else ""
        yield Table(f"{things} by {by}", [by.capitalize(), *yields], rows, note)


def _matching_method(kind: CodingKind, pairs: Sequence[CoderPair]) -> str:
    if not isinstance(kind, EventCoding):
        return "Spans were matched one to one, by their offsets and label."
    if not kind.ontology.has_roles:
        return dyad_method(kind.ontology)
    measures = dict.fromkeys(next(iter(pair.criteria)) for pair in pairs)
    return (
        f"The first coder of a pair took the gold's place. {event_method(measures, None)}".strip()
    )


def documents(study: CodingStudy, what: str, coder: str | None) -> ExportTable:
    """Export the "events" or "spans". A document that is read for some codes only names them."""
    kind = study.session.kind
    if not isinstance(kind, CodingKind):
        remedy = "`export items` and `export gold` write what this session has."
        raise InputError(f"Only a coding session exports {what}.", remedy=remedy)
    if what not in kind.details:
        raise InputError(f"These coders mark no {what}.", remedy=f"Export {kind.noun}s.")
    corpus = corpus_of(study, coder)
    rows = list(export_event_rows(corpus) if what == "events" else export_span_rows(corpus))
    session = study.session
    who = coder and session.judge_named(coder, or_machine=True)
    wanted = session.items_of(who) if who else study.items.values()
    left = len({item.doc_id for item in wanted} - {document.id for document in corpus.documents})
    why = "not finished" if coder else "not finished, or coded differently and not ruled on"
    notice = f"Left out as {why}: {plural(left, 'document')}." if left else ""
    columns = dict.fromkeys(["doc_id", "text", what, *(name for row in rows for name in row)])
    return ExportTable(list(columns), rows, notice)


def _no_training(study: CodingStudy) -> ExportTable:
    remedy = "Have new coders code the same few documents with --double 1, and review those."
    raise InputError("Coding has no practice rounds.", remedy=remedy)


RESULTS = Results(score, tables={"training": _no_training})
