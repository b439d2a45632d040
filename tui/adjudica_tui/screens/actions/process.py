"""Running a command in a process of its own, which outlives a terminal that is closed.

The process is this module. It writes a line of JSON for each step, and a last one with the output.
"""

import asyncio
import io
import json
import os
import sys
from collections.abc import Sequence
from contextlib import redirect_stderr, redirect_stdout, suppress
from subprocess import DEVNULL, PIPE

from msgspec import Struct, to_builtins

from adjudica.base.progress import Progress, silent
from adjudica.base.text import printable_lines
from adjudica.store.disk import decode_json

_LONGEST_LINE = 2**30


class Step(Struct, frozen=True, tag=True):
    """What a command is doing, and the share of that which is done."""

    stage: str
    share: float | None


class Ending(Struct, frozen=True, tag=True):
    """What a command printed, with its colours, and whether it did its work."""

    output: str
    has_failed: bool


async def run_command(
    words: Sequence[str], *, is_blind: bool = False, width: int = 80, progress: Progress = silent
) -> Ending:
    """Run `adjudica` with some words. Cancelling this ends the process."""
    process = await asyncio.create_subprocess_exec(
        # Without -P, a user's csv.py in the current folder would be imported.
        *(sys.executable, "-P", "-m", __name__, "blind" if is_blind else "open", *words),
        stdin=DEVNULL,
        stdout=PIPE,
        stderr=PIPE,
        env=os.environ | {"COLUMNS": str(width), "FORCE_COLOR": "1"},
        start_new_session=True,
        limit=_LONGEST_LINE,
    )
    assert process.stdout
    assert process.stderr
    crash, ending = asyncio.create_task(process.stderr.read()), None
    try:
        async for line in process.stdout:
            message: Step | Ending = decode_json(line, Step | Ending)  # type: ignore[arg-type]
            if isinstance(message, Step):
                progress(message.stage, message.share)
            else:
                ending = message
        await process.wait()
    finally:
        if process.returncode is None:
            process.kill()
    cause = printable_lines((await crash).decode(errors="replace"))
    return ending or Ending(f"The command stopped unexpectedly.\n{cause}", has_failed=True)


def _send(message: Step | Ending) -> None:
    with suppress(OSError):  # Nobody is watching any more, and the work must go on.
        print(json.dumps(to_builtins(message)), file=sys.__stdout__, flush=True)


def _main(mode: str, *words: str) -> None:
    from adjudica_tui.cli import main
    from adjudica_tui.commands.derive import Caller

    caller = Caller(lambda stage, share: _send(Step(stage, share)), is_blind=mode == "blind")
    output = io.StringIO()
    try:
        with redirect_stdout(output), redirect_stderr(output):
            main(words, caller)
    except SystemExit as end:
        # A gate's codes are higher, and come with a whole report.
        _send(Ending(output.getvalue(), has_failed=end.code in (1, 2)))


if __name__ == "__main__":
    _main(*sys.argv[1:])
