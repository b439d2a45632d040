"""Cleaning table cells, in Python and alike in SQL: spaces, quotes, formulas, missing values."""

import json
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from math import isfinite
from pathlib import Path

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import listing
from adjudica.base.text import plural
from adjudica.model.event import SCORE_WORDS

LONG_NUMBER = r"[0-9]([.,][0-9]+)?[eE]\+[0-9]{2,}|[0-9]{16,}"
"""An id with more digits than a spreadsheet holds. It is a pattern for DuckDB too."""
MAX_LONG_IDS = 100
_LONG_NUMBER = re.compile(LONG_NUMBER)
SPREADSHEET_DIGITS = 15

MISSING = ("NULL", "null", "NA", "N/A", "n/a", "#N/A", "NaN")
MAYBE_MISSING = ("None", "none", "NONE", "nan", "<NA>")
"""Words that programs and language models write for no value, but that a text may hold too."""


SPACE = " \t\r\n\xa0"
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_QUOTED = re.compile(r'"([^"]|"")*"')


_YES = "y yes t true 1 ✓ ✔ ✅ ☑ wahr vrai verdadero verdadeiro vero waar"
_NO = "n no f false 0 ✗ ✘ ❌ ☒ falsch faux falso onwaar"
_YES_OR_NO = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
"""A spreadsheet saves TRUE in the language of its menus."""


class CellCleaner:
    """A cleaner for the cells of one input, which counts what it had to assume of them."""

    def __init__(self, missing: Sequence[str] | None = None) -> None:
        """Take the words in `missing` for missing values, or with None the usual ones."""
        self.empty = frozenset(["", *(MISSING if missing is None else map(str.strip, missing))])
        self.doubtful = frozenset(MAYBE_MISSING if missing is None else ())
        self.missing: Counter[str] = Counter()
        """The words that were taken for no value."""
        self.doubtful_actors: Counter[str] = Counter()
        """Actors' names that a program may have written for no value."""
        self.long_ids: set[str] = set()
        """The first few ids that a spreadsheet may have rounded."""

    def clean(self, cell: str) -> str | None:
        """Return a cell without its spaces, or None if it says that there is no value."""
        if (cell := cell.strip(SPACE)) not in self.empty:
            return cell
        if cell:
            self.missing[cell] += 1
        return None

    def quote(self, cell: str, text: str) -> str | None:
        """Clean words that are quoted from a text. "None" is a value only if the text has it."""
        words = self.clean(cell)
        if words in self.doubtful and not re.search(rf"\b{words}\b", text):
            self.missing[words] += 1
            return None
        return words

    def scalar(self, value: object) -> str | None:
        """Return one JSON value as tidy text, out of any lists that hold only it."""
        while isinstance(value, list) and len(value) == 1:
            [value] = value
        if value is None or isinstance(value, list | dict):
            return None
        return self.clean(as_text(value))

    def number(self, value: object) -> float | None:
        """Return a value as a number, where a model's verdict is 1 or 0, or else None."""
        if not (written := (self.scalar(value) or "").lower()):
            return None
        try:
            number = float(SCORE_WORDS.get(written, written.removesuffix("%").replace(",", ".")))
        except ValueError:
            return None
        return number if isfinite(number) else None

    def record_id(self, doc_id: str) -> None:
        """Record a document id, if it is long enough for a spreadsheet to have rounded it."""
        if len(self.long_ids) < MAX_LONG_IDS and _LONG_NUMBER.fullmatch(doc_id):
            self.long_ids.add(doc_id)

    def add(self, other: "CellCleaner") -> None:
        """Take in the counts from another part of the same input."""
        self.missing += other.missing
        self.doubtful_actors += other.doubtful_actors
        self.long_ids |= other.long_ids

    def diagnostics(self, path: Path) -> Iterator[Diagnostic]:
        """Yield a warning for each kind of assumption that was made about the file."""
        if self.missing:
            yield Diagnostic(
                "missing-values",
                f"{path}: {plural(self.missing.total(), 'cell')} taken as missing: "
                f"{_format_counts(self.missing)}. If that is a real value, --missing '' keeps it.",
                "--missing ''",
            )
        if self.doubtful_actors:
            option = f"--missing '{','.join([*self.doubtful_actors, *self.missing])}'"
            yield Diagnostic(
                "doubtful-actors",
                f"{path}: {plural(self.doubtful_actors.total(), 'actor')} kept under the name "
                f"{_format_counts(self.doubtful_actors)}. If that means no actor, give {option}.",
                option,
            )
        if example := self._rounded_id():
            yield Diagnostic(
                "rounded-ids",
                f"{path}: a spreadsheet seems to have rounded the document ids, as in {example}, "
                "so different documents may share one. Save the table again from its source with "
                "that column as text, or name another with --column doc_id=HEADER.",
                "--column",
            )

    def _rounded_id(self) -> str | None:
        """Find an id that was rounded. One in full digits may look so by chance, so all must."""
        ids = sorted(self.long_ids)
        if powers := [doc_id for doc_id in ids if not doc_id.isdecimal()]:
            return powers[0]
        return ids[0] if ids and all(map(_looks_rounded, ids)) else None


def parse_boolean(cell: str) -> bool | None:
    """Read a cell as yes or no in any of its usual spellings. Return None for anything else."""
    return _YES_OR_NO.get(re.sub(r"(?<=\d)[.,]0+$|[.\ufe0f]$", "", cell.casefold()))


def as_text(value: object) -> str:
    """Return a value from JSON, Parquet or a workbook, as a text file would spell it."""
    if isinstance(value, str):
        return value
    if value is None or value != value:
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    if isinstance(value, (bool, list, dict)):
        return json.dumps(value, ensure_ascii=False, default=str)
    return str(value)


def as_cell(value: object) -> str:
    """Return a value for one cell of a spreadsheet, where a list of names reads best unquoted."""
    if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        return "; ".join(value)
    return as_text(value)


def trim_sql(cell: str) -> str:
    """Return the SQL that strips the white space around a cell."""
    # Few cells have a space at an end, and looking for one is much quicker than trimming.
    ends = f"{cell} < '!' OR prefix({cell}, '\xa0')"
    ends += "".join(f" OR suffix({cell}, '{space}')" for space in SPACE)
    return f"if({ends}, trim({cell}, '{SPACE}'), {cell})"


def escape_formula(cell: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula."""
    return f"'{cell}" if _FORMULA.match(cell) else cell


def unescape_formula(cell: str) -> str:
    """Remove the apostrophe that `escape_formula` put before a formula."""
    return cell[1:] if cell[:1] == "'" and _FORMULA.match(cell) else cell


def unescape_formula_sql(cell: str) -> str:
    """Return the SQL that does what `unescape_formula` does."""
    pattern = _FORMULA.pattern.replace("'", "''")
    return f"if(prefix({cell}, ''''), regexp_replace({cell}, '^''({pattern})', '\\1'), {cell})"


def unquote(cell: str) -> str:
    """Undo CSV quoting where it is whole, and leave a stray quote as it is."""
    return cell[1:-1].replace('""', '"') if cell[:1] == '"' and _QUOTED.fullmatch(cell) else cell


def unquote_sql(cell: str) -> str:
    """Return the SQL that does what `unquote` does."""
    return f"""CASE WHEN NOT prefix({cell}, '"') THEN {cell}
        WHEN regexp_full_match({cell}, '{_QUOTED.pattern}') THEN replace({cell}[2:-2], '""', '"')
        ELSE {cell} END"""


def _looks_rounded(digits: str) -> bool:
    """Say whether it ends in Excel's zeros, or is just what a floating-point number can hold."""
    if len(digits) > 2 * SPREADSHEET_DIGITS:
        return False
    return not digits[SPREADSHEET_DIGITS:].strip("0") or 2**53 < int(digits) == float(digits)


def _format_counts(words: Counter[str]) -> str:
    return listing(
        f"{word} ({count:,})" if len(words) > 1 else word for word, count in sorted(words.items())
    )
