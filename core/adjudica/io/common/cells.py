"""What a cell means, in Python and the same in SQL."""

import json
import re
from collections.abc import Mapping, Sequence

from adjudica.io.common.table_reading import table_reading

SPACE = " \t\r\n\xa0"
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_QUOTED = re.compile(r'"([^"]|"")*"')


_YES = "y yes t true 1 ✓ ✔ ✅ ☑ wahr vrai verdadero verdadeiro vero waar"
_NO = "n no f false 0 ✗ ✘ ❌ ☒ falsch faux falso onwaar"
_YES_OR_NO = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
"""A spreadsheet saves TRUE in the language of its menus."""


def yes_or_no(cell: str) -> bool | None:
    return _YES_OR_NO.get(re.sub(r"(?<=\d)[.,]0+$|[.\ufe0f]$", "", cell.casefold()))


def as_text(value: object) -> str:
    """A value from JSON, Parquet or a workbook, as a text file would spell it."""
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, (bool, list, dict)):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def flat(value: object) -> str:
    """A value for one cell of a spreadsheet, where a list of names reads best unquoted."""
    if isinstance(value, list | tuple) and all(isinstance(each, str) for each in value):
        return "; ".join(value)
    return as_text(value)


def tidy(cell: str) -> str | None:
    """A value of an event, or None if it says that there is none. Such words are counted."""
    cell, reading = cell.strip(SPACE), table_reading()
    if cell not in reading.empty:
        return cell
    if cell:
        reading.current.missing[cell] += 1
    return None


def quoted_words(cell: str, text: str) -> str | None:
    """Like `tidy`, for words out of a text. "None" is such a word only if the text has it."""
    words, reading = tidy(cell), table_reading()
    if words in reading.doubtful and not re.search(rf"\b{words}\b", text):
        reading.current.missing[words] += 1
        return None
    return words


def trim_sql(cell: str) -> str:
    # Few cells have a space at an end, and looking for one is much quicker than trimming.
    ends = f"{cell} < '!' OR prefix({cell}, '\xa0')"
    ends += "".join(f" OR suffix({cell}, '{space}')" for space in SPACE)
    return f"if({ends}, trim({cell}, '{SPACE}'), {cell})"


def guard(cell: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unguard(cell: str) -> str:
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell


def unguard_sql(cell: str) -> str:
    pattern = _FORMULA.pattern.replace("'", "''")
    return f"if(prefix({cell}, ''''), regexp_replace({cell}, '^''({pattern})', '\\1'), {cell})"


def unquote(cell: str) -> str:
    """Undo CSV quoting where it is whole, and leave a stray quote as it is."""
    return cell[1:-1].replace('""', '"') if cell[:1] == '"' and _QUOTED.fullmatch(cell) else cell


def unquote_sql(cell: str) -> str:
    return f"""CASE WHEN NOT prefix({cell}, '"') THEN {cell}
        WHEN regexp_full_match({cell}, '{_QUOTED.pattern}') THEN replace({cell}[2:-2], '""', '"')
        ELSE {cell} END"""


def columns_of(columns: Mapping[str, str], owners: Sequence[str]) -> dict[str, str]:
    """The headers given for these owners, the later one prevailing. "" stands for everyone."""
    parts = [(*key.rpartition(":")[::2], header) for key, header in columns.items()]
    return {field: header for owner in owners for name, field, header in parts if name == owner}
