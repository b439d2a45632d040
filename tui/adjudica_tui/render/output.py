"""Sending a report to the screen or to a file."""

import io
import sys
from dataclasses import replace
from pathlib import Path
from typing import Literal

from rich.console import Console, Group, RenderableType
from rich.text import Text

from adjudica.base.errors import InputError, listing
from adjudica.base.text import printable
from adjudica.reports.blocks import Report
from adjudica.reports.formats import FileFormat, render
from adjudica.reports.opening import ANSWER
from adjudica_tui.console import out, tell
from adjudica_tui.render.blocks import draw

OutputFormat = Literal["table"] | FileFormat

_ENDINGS: dict[str, OutputFormat] = {
    ".txt": "table",
    ".json": "json",
    ".md": "markdown",
    ".markdown": "markdown",
    ".html": "html",
    ".htm": "html",
    ".tex": "latex",
}
_FILE_WIDTH = 100


def chosen_format(format: OutputFormat | None, output: Path | None) -> OutputFormat:
    """Settle the format. Call it before long work, so that a refusal comes at once."""
    ending = output.suffix.lower() if output else ""
    if format or not ending:
        return format or "table"
    if ending not in _ENDINGS:
        raise InputError(
            f"A report cannot be written as {ending}.",
            path=output,
            remedy=f"End the name in one of {listing(_ENDINGS)}, or give --format.",
        )
    return _ENDINGS[ending]


def emit(
    report: Report, format: OutputFormat | None, output: Path | None, full: bool = True
) -> None:
    """Unless it is to be `full`, a terminal gets one screen."""
    format = chosen_format(format, output)
    if output:
        from adjudica.base.outputs import replacing

        with replacing(output) as temporary:
            temporary.write_text(_text(report, format), encoding="utf-8")
        tell(f"Wrote {output}")
    elif format == "table":
        out.print(draw(report) if full or not sys.stdout.isatty() else _first_screen(report))
    else:
        sys.stdout.write(render(report, format))


def _first_screen(report: Report) -> RenderableType:
    """The answer whole, and as many more blocks as fit above the prompt."""
    shown, *rest = report.sections
    if shown.title != ANSWER:
        return draw(report)
    names = printable(", ".join(section.title for section in rest))
    parts = [
        draw(replace(shown, title=report.title)),
        Text(),
        Text(f"--full shows all: {names}.", "dim"),
    ]
    room = out.height - 1 - _height(Group(*parts))
    for section in rest:
        fitting = (
            replace(section, blocks=section.blocks[:n]) for n in range(len(section.blocks), 0, -1)
        )
        start = next((each for each in fitting if _height(draw(each)) < room), None)
        if start:
            parts[-1:-1] = draw(start), Text()
            room -= _height(draw(start)) + 1
        if start != section:
            break
    return Group(*parts)


def _height(part: RenderableType) -> int:
    return len(out.render_lines(part, pad=False))


def _text(report: Report, format: OutputFormat) -> str:
    if format != "table":
        return render(report, format)
    file = io.StringIO()
    Console(file=file, width=_FILE_WIDTH, color_system=None).print(draw(report))
    return file.getvalue()
