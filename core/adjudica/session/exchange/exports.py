"""Exporting a session's items, decisions, history, gold and training examples as tables."""

from collections.abc import Iterator
from typing import cast

from msgspec import to_builtins

from adjudica.base.errors import InputError, SessionError, listing
from adjudica.session import team
from adjudica.session.folder import Session
from adjudica.session.kind import Kind
from adjudica.session.records import Answer, Change, Item
from adjudica.session.results import ExportRow, ExportTable, Results
from adjudica.session.study import Outcome, Study, load_study


def export_table(
    session: Session, results: Results, what: str, judge: str | None = None
) -> ExportTable:
    """Return the table called `what`. `judge` narrows items and decisions to one judge's."""
    session.require_owner()
    if what == "items":
        return items_table(session, results, judge)
    study = load_study(session)
    if what == "decisions":
        return decisions_table(study, judge)
    tables = {
        "history": history_table,
        "gold": results.gold or gold_table,
        "training": training_table,
    }
    if not (table := (tables | {**results.tables}).get(what)):
        raise InputError(f"Only a curation session has {what}.")
    return table(study)


def items_table(session: Session, results: Results, judge: str | None = None) -> ExportTable:
    """List the items in judging order. One judge's list names neither systems nor other judges."""
    kind = session.kind
    if judge:
        assigned = session.items_of(judge := session.judge_named(judge, or_machine=True))
        if not (prompts := judge in session.machines and results.prompts):
            return ExportTable(item_columns(session), [_item_row(kind, item) for item in assigned])
        asked = [{**_item_row(kind, i), "prompt": prompts.of_item(kind, i)} for i in assigned]
        return ExportTable([*item_columns(session), "prompt"], asked)
    whose = results.whose(session) if results.whose else {}
    rows = [
        {
            "item": name,
            "judges": session.assignments[name],
            **_item_row(kind, item, whose.get(name)),
        }
        for name, item in session.items.items()
    ]
    if repeats := session.key.repeats:
        rows = [{**row, "repeat_of": repeats.get(str(row["item"]))} for row in rows]
    return ExportTable(list(rows[0]) if rows else item_columns(session), rows)


def decisions_table(study: Study, judge: str | None = None) -> ExportTable:
    """List each judge's current verdicts, in the columns that an import reads."""
    session, kind = study.session, study.session.kind
    judge = judge and session.judge_named(judge, or_machine=True)
    current = map(study.touched.get, [*study.items, *session.model_items.get(judge or "", ())])
    judged = [(o.item, {**o.answers, **o.machines}) for o in current if o]
    if kind.is_described:  # A person's verdict is of an event, so it outlives a retired system.
        judged += [(o.item, {**o.answers}) for _, o in sorted(study.withdrawn.items())]
    repeats = session.key.repeats
    rows = [
        {"item": item.id, "judge": who, **answer_row(kind, answer)}
        | dict(_item_row(kind, item) if kind.is_described else {})
        | ({"repeat_of": repeats.get(item.id)} if repeats else {})
        for item, answers in judged
        for who, answer in answers.items()
        if judge in (None, who)
    ]
    described = item_columns(session)[1:] * kind.is_described + ["repeat_of"] * bool(repeats)
    return ExportTable(["item", "judge", *_answer_columns(kind), *described], rows)


def history_table(study: Study) -> ExportTable:
    """List every record ever written, including changes, rulings and practice.

    Those on the items that only a model has are left out.
    """
    kind = study.session.kind
    columns = ["id", "at", "who", "type", "action", "item", *_answer_columns(kind), "flagged"]
    columns += ["seconds", "supersedes", "undoes", "group", "round", "agreed", "judge"]
    columns += ["part"] * any(
        isinstance(record, Change) and record.part for record in study.records
    )
    columns += ["edition"] * bool(study.session.editions)
    rows: list[ExportRow] = []
    for record in sorted(study.records, key=lambda record: record.at):
        if isinstance(record, Change) and not study.session.is_for_people(record.item):
            continue
        values = to_builtins(record)
        answer_fields = values.get("answer", {})
        values |= {
            name: kind.cell(getattr(cast(Change, record).answer, name)) for name in answer_fields
        }
        rows.append({name: values.get(name) for name in columns})
    return ExportTable(columns, rows)


def gold_table(study: Study) -> ExportTable:
    """List the items whose verdict is settled, by a ruling or by all of their judges."""
    kind = study.session.kind
    rows = [
        _item_row(kind, outcome.item, {**answer_row(kind, answer), "basis": _basis(outcome)})
        for outcome, answer in _settled_answers(study)
    ]
    columns = item_columns(study.session, *_answer_columns(kind), "basis")
    return ExportTable(columns, rows)


def select_coder(table: ExportTable, coder: str | None) -> ExportTable:
    """Keep one coder's part of an actor session's gold. `recall` would take a mixture for one."""
    coders = list(dict.fromkeys(row["coder"] for row in table.rows if "coder" in row))
    if coder is None and len(coders) <= 1:
        return table
    if coder not in coders:
        raise InputError(
            f"This gold set holds the events of {listing(coders) or 'no named coder'}.",
            remedy="Export one at a time with --coder NAME." if coders else "Leave out --coder.",
        )
    return table._replace(rows=[row for row in table.rows if row["coder"] == coder])


def training_table(study: Study) -> ExportTable:
    """List the settled items as examples, with those that rest on one judge last."""
    kind = study.session.kind
    settled = [(o, a) for o, a in _settled_answers(study) if kind.canonical(o.item, a) is not None]
    if not settled:
        raise SessionError("No verdict is settled yet.", remedy="Judge some items first.")
    settled.sort(key=lambda pair: _basis(pair[0]) == "one judge")
    rows = [team.example_row(kind, outcome.item, answer) for outcome, answer in settled]
    return ExportTable(team.EXAMPLE_COLUMNS, rows)


def _settled_answers(study: Study) -> Iterator[tuple[Outcome, Answer]]:
    """Yield each settled item with its answer. A detail on which the judges differ is blank."""
    kind = study.session.kind
    for outcome in study.first_outcomes:
        answers = outcome.deciding
        answers = [a for a in answers if kind.canonical(outcome.item, a) is not None] or answers
        if not outcome.awaits_ruling:
            details = {name: {getattr(a, name) for a in answers} - {None} for name in kind.details}
            shared = {name: values.pop() for name, values in details.items() if len(values) == 1}
            note = " / ".join(answer.note for answer in answers if answer.note)
            yield outcome, kind.answer_type(answers[0].verdict, note=note, **shared)


def _basis(outcome: Outcome) -> str:
    if outcome.ruling:
        return "ruling"
    return "agreement" if len(outcome.answers) > 1 else "one judge"


def item_columns(session: Session, *extra: str) -> list[str]:
    """Return the columns of a blind list of items, with any `extra` ones in their place."""
    if not (item := next(iter(session.items.values()), None)):
        return ["item", "doc_id", "text", *extra]
    return list(_item_row(session.kind, item, dict.fromkeys(extra)))


def _item_row(kind: Kind, item: Item, extra: ExportRow | None = None) -> ExportRow:
    start = {"item": item.id, "doc_id": item.doc_id, "text": item.text}
    return {**start, **kind.columns(item), **(extra or {}), **kind.last_columns(item)}


def _answer_columns(kind: Kind) -> list[str]:
    return ["verdict", *kind.details, "note"]


def answer_row(kind: Kind, answer: Answer) -> ExportRow:
    """Return an answer in the columns that an import reads."""
    return {name: kind.cell(getattr(answer, name)) for name in _answer_columns(kind)}
