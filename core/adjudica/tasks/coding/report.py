"""The report of a coding session, and its documents in our own form."""

from collections.abc import Iterator, Mapping, Sequence
from typing import cast

from adjudica.base.errors import InputError, listing
from adjudica.base.text import counted
from adjudica.io.events.coded import coded_lines, span_lines
from adjudica.reports.blocks import (
    Block,
    Cell,
    EstimateCell,
    Paragraph,
    Report,
    Section,
    Summary,
    Table,
)
from adjudica.reports.opening import shares_plot, stated
from adjudica.session.results import ExportTable, Results
from adjudica.tasks.coding.gold import CodingStudy, corpus_of
from adjudica.tasks.coding.kind import CodingKind, EventCoding
from adjudica.tasks.coding.scores import TITLES, CoderPair, CoderYield, pairs, yields

_BLIND = (
    "Each coder read their documents in random order, and saw no other coder's work and no "
    "system's. Only finished documents count, and rulings enter none of these figures."
)
_INTERVALS = (
    "Matching is one to one. Intervals are 95% Clopper-Pearson on an effective count that allows "
    "for documents."
)


def score(study: CodingStudy) -> Report:
    kind = cast(CodingKind, study.session.kind)
    found, compared = yields(study, kind), list(pairs(study, kind))
    total, teams = len(study.items), study.session.assignments
    done = sum({*teams[name]} <= each.answers.keys() for name, each in study.outcomes.items())
    data = {"documents": {"total": total, "finished": done}}
    state = f"{done:,} of {counted(total, 'document')} finished by all of their coders."
    state = f"Provisional: {state}" if done < total else state
    sections = [
        Section(f"{kind.noun.capitalize()}s", list(_found(found, kind))),
        Section("Judges", [pair_table(compared)]),
        Section("Methods", [Paragraph(f"{_BLIND} {matching_rule(kind)}")]),
    ]
    marked = listing(f"{name} {own.marked:,}" for name, own in found.items())
    sentences, _, chart = agreed(compared)
    said = [state] * (done == total) + [
        f"{kind.noun.capitalize()}s in finished documents: {marked}."
    ]
    finding = Summary([*said, *sentences], state * (done < total), chart)
    everything = data | {"coders": found, "coder_pairs": compared}
    return Report("Coding", everything, sections, state, finding)


def agreed(compared: Sequence[CoderPair]) -> Summary:
    known = {" and ".join(pair.coders): pair for pair in compared if pair.f1.value is not None}
    if not known:
        return Summary(["No two coders have anything to compare yet."])
    said = [
        f"{names} agree with an F1 of {stated(pair.f1)}, on {counted(pair.documents, 'document')}."
        for names, pair in known.items()
    ]
    return Summary(said, chart=shares_plot("F1", {names: pair.f1 for names, pair in known.items()}))


def _found(found: Mapping[str, CoderYield], kind: CodingKind) -> Iterator[Block]:
    things = f"{kind.noun.capitalize()}s"
    rows: list[list[Cell]] = [
        [n, y.documents, y.empty, y.marked, y.begun] for n, y in found.items()
    ]
    columns = ["Coder", "Documents finished", "Of those, empty", things, "Begun"]
    yield Table("", columns, rows, f"{things} of a document count once it is finished.")
    if types := sorted({name for own in found.values() for name in own.types}):
        by, named = ("type", kind.named) if isinstance(kind, EventCoding) else ("label", str)
        rows = [[named(t), *(own.types.get(t, 0) for own in found.values())] for t in types]
        note = "A document with two coders counts for each." if len(found) > 1 else ""
        yield Table(f"{things} by {by}", [by.capitalize(), *found], rows, note)


def pair_table(compared: Sequence[CoderPair]) -> Block:
    if not compared:
        return Paragraph("No document has two coders. `adjudica team double` gives some a second.")
    rows: list[list[Cell]] = [
        [
            " and ".join(pair.coders),
            pair.documents,
            TITLES[name],
            EstimateCell(each.f1),
            f"{each.matched:,} of {each.first:,} and {each.second:,}",
        ]
        for pair in compared
        for name, each in pair.criteria.items()
    ]
    columns = ["Coders", "Documents", "Criterion", "F1", "Matched"]
    return Table("Coders against each other", columns, rows, "On the documents that both finished.")


def matching_rule(kind: CodingKind) -> str:
    return f"{_rule(kind)} {_INTERVALS}"


def _rule(kind: CodingKind) -> str:
    if not isinstance(kind, EventCoding):
        return "Two spans match on their offsets and label."
    if kind.ontology.has_roles:
        return "Triggers match on place and type, and arguments on place, role and event type."
    excluded = ", ".join(kind.ontology.recall_excludes)
    return (
        "Events match as in recall: on sentence, top-level code or related group, source and "
        "target. Actors have no codes yet, so they match by the offsets of their words or "
        "antecedents alone. A coder's matching events count as one. F1 leaves out events that lack "
        f"a source or a target{f', and the codes {excluded}' if excluded else ''}."
    )


def documents(study: CodingStudy, what: str, coder: str | None) -> ExportTable:
    """`what` is "events" or "spans". A document that is read for some codes only names them."""
    kind = study.session.kind
    if not isinstance(kind, CodingKind):
        remedy = "`export items` and `export gold` write what this session has."
        raise InputError(f"Only a coding session exports {what}.", remedy=remedy)
    if what not in kind.details:
        raise InputError(f"These coders mark no {what}.", remedy=f"Export {kind.noun}s.")
    corpus = corpus_of(study, coder)
    rows = list(coded_lines(corpus) if what == "events" else span_lines(corpus))
    session = study.session
    who = coder and session.judge_named(coder, or_machine=True)
    wanted = session.items_of(who) if who else study.items.values()
    left = len({item.doc_id for item in wanted} - {each.id for each in corpus.documents})
    why = "not finished" if coder else "not finished, or coded differently and not ruled on"
    notice = f"Left out as {why}: {counted(left, 'document')}." if left else ""
    columns = dict.fromkeys(["doc_id", "text", what, *(name for row in rows for name in row)])
    return ExportTable(list(columns), rows, notice)


def _no_training(study: CodingStudy) -> ExportTable:
    remedy = "Have new coders code the same few documents with --double 1, and review those."
    raise InputError("Coding has no practice rounds.", remedy=remedy)


RESULTS = Results(score, tables={"training": _no_training})
