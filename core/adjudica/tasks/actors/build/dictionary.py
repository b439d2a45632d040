"""The user's lists of actors and agents."""

from pathlib import Path

from adjudica.base.errors import InputError
from adjudica.formats.files import File, text_lines
from adjudica.formats.tables.read import Field, read_rows


def read_names(path: Path, part: str) -> list[str]:
    """Read a .txt of one name a line, or a table with a column for `part`, actor or agent."""
    if path.suffix.lower() == ".txt":
        names = {line.strip() for line in text_lines(path)}
    else:
        field = Field(part, (f"{part}_name", f"{part}s", "name"), required=True)
        names = {row[part] or "" for _, row in read_rows(File.at(path, owner=f"{part}s"), [field])}
    if not (names := names - {""}):
        raise InputError(f"there is no {part} here.", path=path, remedy="Give one name a line.")
    return sorted(names, key=lambda name: (name.casefold(), name))
