"""What the judge is asked about: a few rows, each a label and its text."""

from textual.content import Content

from adjudica_tui.widgets.bars import Panel


class ClaimPanel(Panel):
    """A long row wraps under its own text, so the labels keep their column."""

    _rows = Content()

    def on_resize(self) -> None:
        self.show_rows(self._rows)

    def show_rows(self, rows: Content) -> None:
        self._rows = rows
        self.show(hanging(rows, self.size.width))


def hanging(rows: Content, width: int) -> Content:
    return Content("\n").join(_wrapped(row, width) for row in rows.split())


def _wrapped(row: Content, width: int) -> Content:
    _, _, text = row.plain.partition("  ")
    indent = len(row) - len(text.lstrip())
    if row.cell_length <= width or width <= indent:
        return row
    lines = (line.rstrip() for line in row[indent:].wrap(width - indent))
    return row[:indent] + Content("\n" + " " * indent).join(lines)
