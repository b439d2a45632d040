"""A session's team: assigning items to judges, changing the team, and its training examples.

A change to the team of a live session moves open work only, never a decision.
"""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from math import floor
from typing import Literal

from msgspec import ValidationError, convert, to_builtins

from adjudica.base.errors import InputError, SessionError
from adjudica.base.hashes import seeded_key
from adjudica.io.files import File
from adjudica.session.author import Author
from adjudica.session.batches import Batch, append_batch
from adjudica.session.folder import Roster, Session
from adjudica.session.kind import Kind
from adjudica.session.ledger import Ledger, journal_name, validate_judges, validate_name
from adjudica.session.records import Answer, Example, Item, SignOff

EXAMPLES_PER_GROUP = 100
"""As many as the ACCENT study trained on for each code."""

EXAMPLE_COLUMNS = ("kind", "item", "group", "text", "content", "answer")


Assignments = dict[str, list[str]]


def example_row(kind: Kind, item: Item, answer: Answer) -> Mapping[str, object]:
    """Return a settled item as a row of the training file."""
    values = (kind.name, item.id, item.group, item.text, item.content, answer)
    return dict(zip(EXAMPLE_COLUMNS, to_builtins(values), strict=True))


def read_examples(file: File, kind: Kind, live: Iterable[Item]) -> list[Example]:
    """Read training examples, leaving out any that would give away the answer to a `live` item."""
    live_questions = {_question_key(kind, item) for item in live}
    counts: Counter[str] = Counter()
    examples: dict[str, Example] = {}
    for line, row in file.records():
        example = _parse_example(row, kind)
        if example is None:
            raise InputError(
                f"this is no training example for this session's {kind.name}.",
                path=file.path,
                line=line,
                remedy="Write the file with `adjudica export SESSION training -o FILE.jsonl`, "
                "from a session of the same kind and ontology.",
            )
        item = example.item
        if (
            _question_key(kind, item) not in live_questions
            and counts[item.group] < EXAMPLES_PER_GROUP
        ):
            counts[item.group] += 1
            examples[item.id] = example
    if not examples:
        raise InputError(
            "it holds no example that is not also an item of this session.",
            path=file.path,
            remedy="Train on a session that was drawn from other documents.",
        )
    return [examples[name] for name in sorted(examples)]


def _parse_example(row: object, kind: Kind) -> Example | None:
    match row:
        case {"kind": kind.name, "item": name, "group": group, "text": str(text), **rest}:
            with suppress(ValidationError, InputError):
                content = convert(rest.get("content"), kind.content_type)
                answer = convert(rest.get("answer"), kind.answer_type)
                item = Item(str(name), str(group), "", (), "", text, content)
                if kind.is_verdict(answer.verdict or "") and kind.fits(item):
                    return Example(item, kind.validate(item, answer))
    return None


def _question_key(kind: Kind, item: Item) -> tuple[str, ...]:
    # Sorted, because the sides of a span pair come in random order.
    return item.text, *sorted(map(str, kind.columns(item).values()))


def assign_judges(
    items: Sequence[Item],
    existing: Mapping[str, list[str]],
    judges: Sequence[str],
    double: float,
    seed: int,
) -> Assignments:
    """Complete the existing assignments. None of them is ever taken away."""
    assignments = dict(existing)
    _choose_primaries(items, assignments, judges)
    if len(judges) > 1:
        _choose_seconds(items, assignments, judges, Fraction(str(double)), seed)
    return assignments


def _choose_primaries(
    items: Sequence[Item], assignments: Assignments, judges: Sequence[str]
) -> None:
    load = Counter(judge for assigned in assignments.values() for judge in assigned)
    # The largest block first, each to the least loaded judge, ends close to even.
    for block in sorted(group_items(items, "block").values(), key=len, reverse=True):
        new = [item.id for item in block if item.id not in assignments]
        holders = Counter(assignments[item.id][0] for item in block if item.id in assignments)
        primary = min(judges, key=lambda judge: (-holders[judge], load[judge]))
        assignments.update({item: [primary] for item in new})
        load[primary] += len(new)


def _choose_seconds(
    items: Sequence[Item],
    assignments: Assignments,
    judges: Sequence[str],
    share: Fraction,
    seed: int,
) -> None:
    pairings = Counter(tuple(assigned) for assigned in assignments.values())
    owed = Fraction(1, 2)
    for group in group_items(items, "group").values():
        # The remainder carries over, or many small groups would each round down to nothing.
        owed += share * len(group)
        wanted = floor(owed)
        owed -= wanted
        single = [item.id for item in group if len(assignments[item.id]) == 1]
        single.sort(key=lambda item: seeded_key(seed, "double", item))
        for item in single[: max(0, wanted - (len(group) - len(single)))]:
            [primary] = assignments[item]
            pairs = [(primary, judge) for judge in judges if judge != primary]
            pair = min(pairs, key=pairings.__getitem__)
            assignments[item] = list(pair)
            pairings[pair] += 1


def group_items(
    items: Iterable[Item], by: Literal["group", "block"]
) -> defaultdict[str, list[Item]]:
    """Group items by their "group" or their "block", keeping their order."""
    groups = defaultdict(list)
    for item in items:
        groups[getattr(item, by)].append(item)
    return groups


def check_share(double: float) -> None:
    """Raise InputError unless the double-judged share is from 0 to 1."""
    if not 0 <= double <= 1:
        raise InputError(
            f"{double} is no share of the items.", remedy="Give a number from 0 to 1, such as 0.1."
        )


def add_judge(session: Session, name: str) -> Session:
    """Add a judge, or take back one who handed everything over."""
    validate_judges([*session.machines, name])
    active = validate_judges([*session.active_judges, name])
    spellings = {judge.casefold(): judge for judge in [*active, *session.judges]}
    judge = spellings[active[-1].casefold()]
    judges = list(dict.fromkeys([*session.judges, judge]))
    return _update_team(session, judges, [*session.active_judges, judge], session.double)


def add_machine(session: Session, name: str) -> Session:
    """Add a model. It is given no items, and a release that took it for a judge is shut out."""
    machine = validate_judges([*session.judges, *session.machines, name])[-1]
    roster = Roster(session.judges, session.active_judges, session.double, {}, machines=[machine])
    return append_batch(session, Batch(), roster)


def raise_double(session: Session, share: float) -> Session:
    """Raise the share of items that a second judge also sees."""
    check_share(share)
    if share <= session.double:
        raise SessionError(
            f"The double-judged share is already {session.double:g}, and can only be raised.",
            remedy="Give a larger share, up to 1.",
        )
    if len(session.active_judges) < 2:
        raise SessionError(
            "Double judging needs two judges.", remedy="Add one with `adjudica team add`."
        )
    return _update_team(session, session.judges, session.active_judges, share)


def hand_over(session: Session, giver: str, taker: str, groups: Collection[str] = ()) -> Session:
    """Pass on items not begun. A judge who hands over all groups receives no new items."""
    giver, taker = session.judge_named(giver), session.judge_named(taker)
    if giver == taker:
        raise SessionError(f"{giver} already has these items.", remedy="Name another judge.")
    groups = {session.group_named(group) for group in groups}
    staying = [judge for judge in session.active_judges if groups or judge != giver]
    active = list(dict.fromkeys([*staying, taker]))
    begun = Ledger(session).begun_by(giver)
    moved = {
        item.id: _replace_judge(session.assignments[item.id], giver, [taker, *active])
        for item in session.items_of(giver)
        if item.id not in begun and (not groups or item.group in groups)
    }
    return _update_team(session, session.judges, active, session.double, moved)


def set_training(session: Session, file: File) -> Session:
    """Replace the session's training examples with those in a file."""
    session.require_owner()
    examples = read_examples(file, session.kind, session.items.values())
    roster = Roster(session.judges, session.active_judges, session.double, {})
    return append_batch(session, Batch(training=examples), roster)


def sign_off(session: Session, supervisor: str, judge: str, groups: Collection[str]) -> list[str]:
    """Excuse a judge from the practice of some groups, or all, and return their titles."""
    judge, supervisor = session.judge_named(judge), validate_name(supervisor)
    if not session.training:
        raise SessionError("This session has no training.", remedy="Nobody needs a sign-off.")
    groups = [session.group_named(group) for group in groups] or session.groups
    with Author(session, journal_name("supervisor", supervisor), supervisor) as author:
        author.store([SignOff(**author.stamp(), judge=judge, group=group) for group in groups])
    return [session.kind.title(group) for group in groups]


def _replace_judge(judges: Sequence[str], giver: str, candidates: Sequence[str]) -> list[str]:
    """Replace a judge on one item by the first candidate who does not have it yet, if any."""
    stand_in = next((judge for judge in candidates if judge not in judges), None)
    replaced = [stand_in if judge == giver else judge for judge in judges]
    return [judge for judge in replaced if judge]


def _update_team(
    session: Session,
    judges: list[str],
    active: list[str],
    double: float,
    moved: Mapping[str, list[str]] | None = None,
) -> Session:
    existing = {**session.assignments, **(moved or {})}
    assignments = assign_judges(
        list(session.items.values()), existing, active, double, session.seed
    )
    changed = {
        item: team for item, team in assignments.items() if team != session.assignments[item]
    }
    return append_batch(session, Batch(), Roster(judges, active, double, changed))
