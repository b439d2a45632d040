"""Where a supervisor ruled against a judge, for the judge to learn from."""

from typing import NamedTuple

from adjudica.session.folder import Session
from adjudica.session.items import Answer, Item
from adjudica.session.ledger import Ledger
from adjudica.session.names import SUPERVISORS, TAKEN_IN, journal_name
from adjudica.session.records import RULING


class Overruled(NamedTuple):
    item: Item
    answer: Answer
    ruling: Answer


def overruled(session: Session, judge: str) -> list[Overruled]:
    """Only from groups that the judge has finished, where a ruling can steer no verdict."""
    ledger = Ledger(session, [journal_name("judge", judge), *TAKEN_IN, SUPERVISORS])
    decided = ledger.decided_by(judge)
    unfinished = {item.group for item in session.items_of(judge) if item.id not in decided}
    rulings = {name: ledger.answer(name, RULING) for name in ledger.decided_by(RULING)}
    rulings |= session.rulings
    ruled = [
        Overruled(item, ledger.answer(name, judge), rulings[name])
        for name, item in session.items.items()
        if name in decided and name in rulings and item.group not in unfinished
    ]
    form = session.kind.canonical
    return [each for each in ruled if form(each.item, each.answer) != form(each.item, each.ruling)]
