"""Sending a report to the screen or to a file."""

import io
import sys
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Literal

from rich.console import Console, Group
from rich.text import Text

from adjudica.base.errors import InputError, listing
from adjudica.base.text import printable
from adjudica.reports.blocks import Paragraph, Report, Section
from adjudica.reports.formats import FileFormat, render
from adjudica.reports.opening import ANSWER
from adjudica_tui.console import out, tell, warn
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


def resolve_format(format: OutputFormat | None, output: Path | None) -> OutputFormat:
    """Return the output's format. Call it before long work, so that a refusal comes at once."""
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
    report: Report,
    format: OutputFormat | None,
    output: Path | None,
    full: bool = True,
    warnings: Sequence[str] = (),
) -> None:
    """Write a report to a file or stdout, followed by the warnings that it did not show.

    Unless `full`, a terminal gets one screen of it.
    """
    format, shown = resolve_format(format, output), list[Section]()
    if output:
        from adjudica.base.outputs import atomic_file

        with atomic_file(output, private=True) as temporary:
            temporary.write_text(_render_text(report, format), encoding="utf-8")
        tell(f"Wrote {output}")
    elif format != "table":
        sys.stdout.write(render(report, format))
    elif full or not sys.stdout.isatty() or report.sections[0].title != ANSWER:
        out.print(draw(report))
        shown += report.sections
    else:
        shown = _first_screen(report)
        out.print(_with_contents(shown, report))
    blocks = [block for section in shown for block in section.blocks]
    warn(*(text for text in warnings if Paragraph(text, warning=True) not in blocks))


def _first_screen(report: Report) -> list[Section]:
    """Return the summary's sentences, and as many more blocks as fit above the prompt."""
    answer, *rest = report.sections
    paragraphs = [block for block in answer.blocks if isinstance(block, Paragraph)]
    shown = [Section(report.title, paragraphs)]

    def fits(sections: list[Section]) -> bool:
        return len(out.render_lines(_with_contents(sections, report), pad=False)) < out.height

    if not fits(whole := [Section(report.title, answer.blocks)]):
        return shown
    shown = whole
    for section in rest:
        for count in range(1, len(section.blocks) + 1):
            longer = [
                *(shown if count == 1 else shown[:-1]),
                replace(section, blocks=section.blocks[:count]),
            ]
            if not fits(longer):
                return shown
            shown = longer
    return shown


def _with_contents(shown: Sequence[Section], report: Report) -> Group:
    parts = [part for section in shown for part in (draw(section), Text())]
    if shown[1:] == report.sections[1:]:
        return Group(*parts[:-1])
    names = ", ".join(section.title for section in report.sections[1:])
    return Group(*parts, Text(f"--full shows all: {printable(names)}.", "dim"))


def _render_text(report: Report, format: OutputFormat) -> str:
    if format != "table":
        return render(report, format)
    file = io.StringIO()
    Console(file=file, width=_FILE_WIDTH, color_system=None).print(draw(report))
    return file.getvalue()
