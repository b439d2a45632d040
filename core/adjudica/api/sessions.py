"""Looking after a live session: its team, its packets and its soundness."""

from os import PathLike
from pathlib import Path

from adjudica.api.call import Call, as_list, counts, open_call, overview
from adjudica.api.options import (
    Archive,
    Double,
    Encoding,
    Examples,
    Giver,
    IsMachine,
    JudgeName,
    ModelEvents,
    OnlyCodes,
    OnProgress,
    PacketOutput,
    Packets,
    Repair,
    SessionName,
    Supervisor,
    Taker,
)
from adjudica.api.outputs import check_outside_sessions
from adjudica.api.public import public
from adjudica.api.values import Result
from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError
from adjudica.base.progress import silent
from adjudica.base.text import plural
from adjudica.reports.blocks import Paragraph, Report, Section
from adjudica.session import team
from adjudica.session.exchange import archive as archives
from adjudica.session.exchange import check as checks
from adjudica.session.exchange import packets
from adjudica.session.folder import Session, session_path
from adjudica.session.judge_links import revoke_secret
from adjudica.session.judging.practice import examples_by_group
from adjudica.session.ledger import Ledger
from adjudica.tasks.kinds import KINDS, open_session


@public
def pack(session: SessionName, *, judge: JudgeName, output: PacketOutput) -> Result:
    """Write a blind copy for one judge to take to another machine, or refresh one."""
    opened, folder = open_session(session), Path(output).expanduser()
    check_outside_sessions(folder, [opened])
    return Result.of(overview(packets.pack(opened, judge, folder)))


@public
def merge(session: SessionName, folders: Packets) -> Result:
    """Take in the work in packets, and count the new "records". Order and repeats do not matter."""
    given = [folders] if isinstance(folders, str | PathLike) else folders
    paths = [Path(folder).expanduser() for folder in given]
    opened = open_session(session)
    known = Ledger(opened).records if opened.withdrawn else {}
    merged = {"records": packets.merge(opened, paths)}
    late = packets.count_late_verdicts(opened, known) if opened.withdrawn else 0
    message = (
        f"Stored, but not counted, as the item has changed or gone since the packet was made: "
        f"{plural(late, 'verdict')}. `adjudica pack` brings a packet up to date."
    )
    return Call({}).counts("Merged", merged, [Diagnostic("late-verdicts", message)] * bool(late))


@public
def unpack(archive: Archive, session: SessionName) -> Result:
    """Open an archived session under a new name."""
    opened = archives.unpack(Path(archive).expanduser(), session_path(session), KINDS)
    return Result.of(overview(opened))


@public
def check(session: SessionName, *, repair: Repair = False) -> Result:
    """Verify a session. Each of its "problems" says how to recover; with none it is "sound".

    `repair` first moves damaged lines out of the journals, and keeps the rest. It also takes in
    what only a sync tool's "conflicted_copies" hold, each listed with how many records that is.
    """
    opened = open_session(session)
    moved = {str(path): n for path, n in (checks.repair(opened) if repair else {}).items()}
    problems = [str(problem) for problem in checks.find_problems(opened)]
    data: dict[str, object] = {"sound": not problems, "problems": problems, "moved": moved}
    if not problems:
        data |= {"items": len(opened.items), "records": len(Ledger(opened).records)}
        data["cut_short"] = [str(path) for path in checks.torn_journals(opened)]
        copies = checks.journal_copies(opened) | dict.fromkeys(checks.unread_copies(opened), ())
        data["conflicted_copies"] = {str(path): len(records) for path, records in copies.items()}
    blocks = [Paragraph(text, warning=True) for text in problems] or [Paragraph("It is sound.")]
    return Result.of(Report("", data, [Section(str(opened.path), blocks)]))


@public
def team_add(
    session: SessionName,
    name: JudgeName,
    *,
    machine: IsMachine = False,
    events: ModelEvents = None,
    progress: OnProgress = silent,
) -> Result:
    """Add a judge, who gets work through `team_hand_over`, `team_double` and `extend`.

    With `events` a model gets a larger draw, or a top-up of it, and `model_items` counts its items.
    """
    opened = _open_as_owner(session)
    if events is None:
        return Result.of(overview((team.add_machine if machine else team.add_judge)(opened, name)))
    from adjudica.tasks.events.build import model_draws  # It imports DuckDB.

    if not machine:
        remedy = "Add --machine, or draw more for the judges with `adjudica extend`."
        raise InputError("--events is the size of a model's draw.", remedy=remedy)
    is_number = str(events).isdecimal() and int(events) > 0
    if not (is_number or str(events).lower() == "all"):
        raise InputError(f"--events takes a number from 1, or `all`, not {events!r}.")
    after = model_draws.add_model(opened, name, int(events) if is_number else None, progress)
    model = after.judge_named(name, or_machine=True)
    return Result.of(overview(after, model_draws.model_draw_report(after, model)))


@public
def team_hand_over(
    session: SessionName, *, giver: Giver, taker: Taker, codes: OnlyCodes = ()
) -> Result:
    """Give one judge's undecided items, of some codes or all, to another."""
    before = _open_as_owner(session)
    after = team.hand_over(before, giver, taker, as_list(codes))
    lost = before.doubled - after.doubled if len(after.active_judges) < 2 else 0
    alone = f"With one judge left, {lost:,} fewer items have two. See `adjudica team add`."
    with open_call({}) as call:
        return call.result(overview(after), [Diagnostic("one-judge-left", alone)] if lost else [])


@public
def team_double(session: SessionName, share: Double) -> Result:
    """Raise the share of items that a second judge also sees."""
    return Result.of(overview(team.raise_double(_open_as_owner(session), share)))


@public
def team_train(session: SessionName, file: Examples, *, encoding: Encoding = None) -> Result:
    """Have each judge practise on exported examples first, and return their counts by group."""
    with open_call(locals()) as call:
        trained = team.set_training(_open_as_owner(session), call.file(file, "file"))
        examples, title = examples_by_group(trained), trained.kind.title
        sizes = {title(group): len(examples.get(group, ())) for group in trained.groups}
        return call.counts("Examples", sizes)


@public
def team_sign_off(
    session: SessionName, *, judge: JudgeName, supervisor: Supervisor, codes: OnlyCodes = ()
) -> Result:
    """Let a judge go on to real items without the pass mark, and return the groups concerned."""
    titles = team.sign_off(_open_as_owner(session), supervisor, judge, as_list(codes))
    return Result.of(counts("Signed off", dict.fromkeys(titles, judge)))


@public
def team_revoke(session: SessionName, name: JudgeName) -> Result:
    """End a judge's link to `adjudica serve`, which then issues another. Their work is kept."""
    opened = _open_as_owner(session)
    judge = opened.judge_named(name)
    return Result.of(
        counts("Revoked", {"judge": judge, "links": int(revoke_secret(opened, judge))})
    )


def _open_as_owner(name: str | Path) -> Session:
    session = open_session(name)
    session.require_owner()
    return session
