"""Kills judges, merges and session creation at random, and checks the session after each."""

import random
import re
import subprocess
import time
from collections import Counter
from contextlib import closing
from itertools import cycle, islice

from adjudica.session.author import Author, Revision
from adjudica.session.exchange.check import find_problems
from adjudica.session.exchange.packets import pack
from adjudica.session.ledger import MERGES, Ledger, journal_name
from adjudica.tasks.kinds import open_session
from tests.support.terminal import ADJUDICA, Terminal

FAULTS = ("decisions lost", "merges lost or half done", "sessions half made", "damaged files")
_PER_JUDGE, _PER_MERGE = 1000, 20


def new_command(task, path, count, judges):
    """Write the inputs of a session beside it, and return the arguments that make it."""
    (inputs := path.with_name(f"{path.name}-inputs")).mkdir()
    kind, *options = task.inputs(inputs, count)
    return ["new", kind, path, *options, *(f"--judge={name}" for name in judges)]


class Trial:
    """Each kill is followed by a check. `seen` counts what happened, faults included."""

    def __init__(self, folder, task, judges):
        self.task, self.merge_seconds = task, 0.05
        self.folder, self.chance, self.seen = folder, random.Random(1), Counter()
        names = [*(f"judge{number}" for number in range(judges)), "remote"]
        command = new_command(task, folder / "s", _PER_JUDGE * len(names), names)
        subprocess.run([ADJUDICA, *map(str, command)], stdout=subprocess.DEVNULL, check=True)
        self.session = open_session(folder / "s")
        self.queues = {name: [item.id for item in self.session.items_of(name)] for name in names}
        self.packet = pack(self.session, "remote", folder / "packet")
        self.unjudged = iter(self.packet.items.values())
        self.terminals = {name: self._start(name) for name in names[:-1]}

    def close(self):
        for terminal in self.terminals.values():
            terminal.__exit__()

    def kill_judge(self):
        """The count on the screen acknowledges so many decisions, from the first item on."""
        name = self.chance.choice(list(self.terminals))
        terminal = self.terminals[name]
        self._work_until(lambda: self._counts(name))
        before = max(self._counts(name))
        terminal.send(self.task.keys)
        self._work_until(lambda: max(self._counts(name)) > before)
        terminal.send(self.task.keys * 4)
        time.sleep(self.chance.uniform(0, 0.05))
        terminal.kill()
        terminal.settle()
        terminal.hang_up()
        counts = self._counts(name)
        acknowledged = {*self.queues[name][: max(counts)]}
        self.seen["decisions acknowledged before a kill"] += max(counts) - min(counts)
        ledger = Ledger(self.session)
        self.seen["decisions lost"] += len(acknowledged - ledger.decided_by(name))
        if marks := self.task.marks:
            kept = (len(ledger.answer(item, name).annotations) for item in acknowledged)
            self.seen["decisions lost"] += sum(max(marks - count, 0) for count in kept)
        self.seen["judges killed"] += 1
        self.terminals[name] = self._start(name)

    def kill_merge(self):
        with Author(self.packet, journal_name("judge", "remote"), "remote") as author:
            for item in islice(self.unjudged, _PER_MERGE):
                author.decide([Revision(item.id, self.task.answer)], "verdict", 6.0)
        before, whole = len(self._merged()), len(Ledger(self.packet).records)
        # Taking the lock is the sign that a merge has got past starting Python.
        lock = (self.session.journals / MERGES).with_suffix(".lock")
        lock.unlink(missing_ok=True)
        command = ["merge", self.session.path, self.packet.path]
        killed = self._kill(command, lock.exists, self.merge_seconds)
        # Kills should fall all through a merge, however fast the machine is.
        self.merge_seconds *= 1.5 if killed else 0.5
        after = len(self._merged())
        self.seen["merges lost or half done"] += after not in (
            (before, whole) if killed else [whole]
        )
        self.seen["merges killed"] += killed
        self.seen["  of those, after they had written"] += killed and after == whole

    def kill_creation(self):
        path = self.folder / f"new{self.chance.random()}"
        command = new_command(self.task, path, 40, ["ann"])

        def drafting():
            return any(self.folder.glob(f".{path.name}.draft-*"))

        killed = self._kill(command, drafting, 0.02)
        self.seen["sessions half made"] += (
            bool(find_problems(open_session(path))) if path.exists() else not killed
        )
        self.seen["creations killed"] += killed
        self.seen["  of those, in mid-write"] += killed and drafting()

    def _start(self, name):
        return Terminal([ADJUDICA, "judge", self.session.path, "--as", name])

    def _counts(self, name):
        """Of decided items, as the top line has given them since the judge started."""
        pattern = rf" ([\d,]+)/{len(self.queues[name]):,}\b".encode()
        counts = re.findall(pattern, self.terminals[name].output)
        return [int(count.replace(b",", b"")) for count in counts]

    def _merged(self):
        return Ledger(self.session, [MERGES]).records

    def _kill(self, arguments, under_way, within):
        """Kill a command some seconds after it is under way, and say whether it still ran."""
        with subprocess.Popen(
            [ADJUDICA, *map(str, arguments)], stdout=subprocess.DEVNULL
        ) as process:
            self._work_until(lambda: under_way() or process.poll() is not None)
            time.sleep(self.chance.uniform(0, within))
            process.kill()
        if process.returncode > 0:
            raise subprocess.CalledProcessError(process.returncode, process.args)
        return process.returncode < 0

    def _work_until(self, happened):
        deadline = time.monotonic() + 120
        while not happened():
            if time.monotonic() > deadline:
                raise TimeoutError("A process neither started nor ended.")
            for name, terminal in self.terminals.items():
                terminal.read(0.0005)
                if self.chance.random() < 0.01 and self._has_work(name):
                    terminal.send(self.task.keys)

    def _has_work(self, name):
        """The last items are kept for the kills."""
        counts = self._counts(name)
        return bool(counts) and max(counts) < len(self.queues[name]) * 0.7


def trial(folder, task, kills, judges):
    with closing(Trial(folder, task, judges)) as work:
        for kill in cycle([work.kill_judge, work.kill_merge, work.kill_judge, work.kill_creation]):
            kill()
            if sum(count for name, count in work.seen.items() if name.endswith("killed")) >= kills:
                break
    work.seen["damaged files"] = len(find_problems(work.session))
    work.seen["records stored"] = len(Ledger(work.session).records)
    return work.seen
