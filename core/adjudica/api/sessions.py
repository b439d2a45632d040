"""Moving a session between machines, and verifying it."""

from collections.abc import Iterable
from os import PathLike
from pathlib import Path

from adjudica.api.call import counts
from adjudica.api.overview import overview
from adjudica.api.values import FilePath, Result
from adjudica.reports.blocks import Paragraph, Report, Section
from adjudica.session.exchange import archive as archives
from adjudica.session.exchange import check as checks
from adjudica.session.exchange import packets
from adjudica.session.exchange.exports import check_session_output
from adjudica.session.folder import session_path
from adjudica.session.ledger import Ledger
from adjudica.tasks.kinds import KINDS, open_session


def pack(session: str | Path, *, judge: str, output: FilePath) -> Result:
    """Write a blind copy for one judge to take to another machine, or refresh one."""
    opened, folder = open_session(session), Path(output).expanduser()
    check_session_output(opened, folder)
    return Result.of(overview(packets.pack(opened, judge, folder)))


def merge(session: str | Path, folders: FilePath | Iterable[FilePath]) -> Result:
    """Take in the work in packets, and count the new "records". Order and repeats do not matter."""
    given = [folders] if isinstance(folders, str | PathLike) else folders
    paths = [Path(folder).expanduser() for folder in given]
    return Result.of(counts("Merged", {"records": packets.merge(open_session(session), paths)}))


def unpack(archive: FilePath, session: str | Path) -> Result:
    """Open an archived session under a new name."""
    opened = archives.unpack(Path(archive).expanduser(), session_path(session), KINDS)
    return Result.of(overview(opened))


def check(session: str | Path, *, repair: bool = False) -> Result:
    """Verify a session. Each of its "problems" says how to recover; with none it is "sound".

    `repair` first moves damaged lines out of the journals, and keeps the rest. It also takes in
    what only a sync tool's "conflicted_copies" hold, each listed with how many records that is.
    """
    opened = open_session(session)
    moved = {str(path): n for path, n in (checks.repair(opened) if repair else {}).items()}
    problems = [str(problem) for problem in checks.problems(opened)]
    data: dict[str, object] = {"sound": not problems, "problems": problems, "moved": moved}
    if not problems:
        data |= {"items": len(opened.items), "records": len(Ledger(opened).records)}
        data["cut_short"] = [str(path) for path in checks.torn_journals(opened)]
        copies = checks.journal_copies(opened) | dict.fromkeys(checks.unread_copies(opened), ())
        data["conflicted_copies"] = {str(path): len(own) for path, own in copies.items()}
    blocks = [Paragraph(text, warning=True) for text in problems] or [Paragraph("It is sound.")]
    return Result.of(Report("", data, [Section(str(opened.path), blocks)]))
