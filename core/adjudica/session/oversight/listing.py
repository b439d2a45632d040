"""The judged items, for a reader to search."""

from collections.abc import Mapping

from adjudica.formats.shared.cells import flat
from adjudica.reports.blocks import Cell, Listing, Table
from adjudica.session.judging.review import concern
from adjudica.session.results import ExportRow
from adjudica.session.study import Outcome, Study

_OPEN = "(still open)"
_NOTE = f"Whose an item is stays hidden, as {_OPEN}, until its judges and any ruling are done."
_LONGEST = 600


def is_closed(study: Study, outcome: Outcome) -> bool:
    """Whether nobody has anything left to decide of an item, so that its owner may be named."""
    judges = study.session.assignments[outcome.item.id]
    return not concern(outcome) and bool(outcome.ruling or outcome.answers.keys() >= set(judges))


def notes_of(outcome: Outcome) -> list[str]:
    said = {**outcome.answers, **outcome.remarks, "ruling": outcome.ruling}
    return [f"{who}: {answer.note}" for who, answer in said.items() if answer and answer.note]


def judged_items(study: Study, whose: Mapping[str, ExportRow]) -> Listing:
    kind = study.session.kind
    names = [*next(iter(whose.values()), {})]
    owners, noun = [name.capitalize() for name in names], kind.group_noun.capitalize()
    rows: list[list[Cell]] = []
    for each in study.first_outcomes:
        item, closed = each.item, is_closed(study, each)
        verdicts = dict.fromkeys(kind.describe(item, answer) for answer in each.deciding)
        text = item.text if len(item.text) <= _LONGEST else f"{item.text[:_LONGEST]}…"
        rows.append(
            [
                text,
                kind.asked(item),
                "; ".join(verdicts),
                *(flat(whose[item.id][name]) if closed else _OPEN for name in names),
                item.group,
                "; ".join([*each.answers, *["ruling"] * bool(each.ruling)]),
                " / ".join(notes_of(each)),
            ]
        )
    columns = ["Text", "Asked", "Verdict", *owners, noun, "Judges", "Notes"]
    table = Table("Judged items", columns, rows, _NOTE if owners else "")
    return Listing(table, ["Verdict", *owners, *[noun] * (len(study.session.groups) > 1), "Judges"])
