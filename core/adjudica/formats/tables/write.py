"""Writing a table in the form that its file's name asks for."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from adjudica.base.errors import InputError, listing
from adjudica.base.outputs import replacing
from adjudica.formats.shared.contract import TableFormat
from adjudica.formats.shared.grid import OutputTable


def writers() -> dict[str, Callable[[Path, OutputTable], None]]:
    """By ending. Imported on use, or judging and reports would wait for every format."""
    from adjudica.formats.registry import formats

    return {end: write for form in formats(TableFormat) for end, write in form.writers.items()}


def check_ending(path: Path) -> None:
    if path.suffix.lower() not in writers():
        remedy = f"End the name in one of {listing(writers())}."
        raise InputError("a table cannot be written in this form.", path=path, remedy=remedy)


def write_table(
    path: Path,
    columns: Sequence[str],
    rows: Iterable[Sequence[object] | Mapping[str, object]],
    name: str = "rows",
) -> None:
    """Write all of the table or none. `name` is that of the sheet, or of the TinyDB table."""
    check_ending(path)
    values = ([*map(row.get, columns)] if isinstance(row, Mapping) else row for row in rows)
    with replacing(path) as draft:
        writers()[path.suffix.lower()](draft, OutputTable(name, columns, values))
