"""From a packet to a merge, in processes that lack what Windows lacks and refuse what it does."""

import re
import subprocess
import sys

import pytest

from adjudica.session import team
from adjudica.session.judging.desk import Desk
from adjudica.session.judging.review import Review
from tests.core.session.work import rule, verdicts
from tests.support.sessions import event_session, word
from tests.support.terminal import Terminal

pytestmark = pytest.mark.usefixtures("cli")
LIKE_WINDOWS = """
import errno, os, signal, sys, warnings
import platformdirs  # It has other code for Windows.

warnings.filterwarnings("error", category=EncodingWarning, module="adjudica")
sys.modules.update(dict.fromkeys(["grp", "pwd", "fcntl", "resource"]))
for name in "chown fchown lchown pread pwrite fork getuid geteuid getegid getgroups".split():
    delattr(os, name)
del os.O_NOFOLLOW, signal.SIGHUP
real_open, real_fsync, real_rename, read_only = os.open, os.fsync, os.rename, {}

def open_no_folder(path, flags, *more, **options):
    # This platform's shutil opens folders to remove them, and that of Windows does not.
    if os.path.isdir(path) and sys._getframe(1).f_globals["__name__"] != "shutil":
        raise PermissionError(errno.EACCES, "Permission denied")
    descriptor = real_open(path, flags, *more, **options)
    if not flags & (os.O_WRONLY | os.O_RDWR):
        read_only[descriptor] = os.fstat(descriptor)
    return descriptor

def sync_only_what_is_written(descriptor):
    if read_only.get(descriptor) == os.fstat(descriptor):
        raise OSError(errno.EBADF, "Bad file descriptor")
    real_fsync(descriptor)

def rename_onto_nothing(source, target):
    if os.path.exists(target):
        raise FileExistsError(errno.EEXIST, "File exists")
    real_rename(source, target)

os.open, os.fsync, os.rename = open_no_folder, sync_only_what_is_written, rename_onto_nothing
from adjudica_tui.cli import main
main()
"""
COMMAND = [sys.executable, "-X", "warn_default_encoding", "-c", LIKE_WINDOWS]
ILLEGAL = re.compile(r'[\x00-\x1f<>:"\\|?*]|[. ]$|^(con|prn|aux|nul|com\d|lpt\d)(\.|$)', re.I)


def run(*arguments):
    done = subprocess.run([*COMMAND, *map(str, arguments)], capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_a_packet_is_packed_judged_refreshed_and_merged(tmp_path):
    session = event_session(tmp_path / "s", 4, ["CON", "bo"], strata=2)
    (packet := tmp_path / "packet").mkdir()
    run("pack", session.path, "--judge", "CON", "-o", packet)
    packet.joinpath("batches/0001").chmod(0o777)
    run("pack", team.hand_over(session, "bo", "CON").path, "--judge", "CON", "-o", packet)
    with Terminal([*COMMAND, "judge", packet, "--as", "con"]) as terminal:
        terminal.wait_for(word(0))
        terminal.send("ygucZoë\ryyyq")
        assert terminal.finish() == 0
    with (packet / "journals/judge-con.jsonl").open("ab") as journal:
        journal.write(b"damaged\r\n")
    assert "is sound" in run("check", packet, "--repair")
    run("merge", session.path, packet)
    assert [*verdicts(session).values()] == ["correct"] * 4
    rule(session.latest(), "i1", "n", "Denied.")
    run("pack", session.path, "--judge", "CON", "-o", packet)
    with Terminal([*COMMAND, "judge", packet, "--as", "con"]) as terminal:
        terminal.wait_for("All done")
        terminal.send("o")
        terminal.wait_for("Ruling  incorrect · “Denied.”")


def test_every_file_name_is_legal_and_differs_in_more_than_case(cli, tmp_path):
    names = ["CON", "nul.txt", "Jr.", 'a:b*"c"?', "x\\y/z", "Émile", "E\u0301mile", "ıI", "İi"]
    session = event_session(tmp_path / "s", 9, names)
    for name in names:
        with Desk(session, name), Review(session, name):
            pass
    cli("pack", session.path, "--judge", "CON", "-o", "packet")
    paths = [*session.path.rglob("*"), *(tmp_path / "packet").rglob("*")]
    assert len([*session.journals.glob("*.jsonl")]) == 2 * len(names)
    assert not [path for path in paths if ILLEGAL.search(path.name) or not path.name.isascii()]
    assert len({str(path).lower() for path in paths}) == len(paths)
    assert "more than letter case" in cli("team", "add", session.path, "con", expect=1).err
