"""Cleaning table cells, in Python and alike in SQL: spaces, quotes, formulas, missing values."""

import json
import re
from collections import Counter
from collections.abc import Container, Iterator, Mapping, Sequence
from math import isfinite
from pathlib import Path
from typing import Protocol

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import listing
from adjudica.base.text import plural
from adjudica.model.event import SCORE_WORDS

LONG_NUMBER = r"[0-9]([.,][0-9]+)?[eE]\+[0-9]{2,}|[0-9]\.[0-9]+E[0-9]{2}|[0-9]{16,}"
"""An id with more digits than a spreadsheet holds. It is a pattern for DuckDB too."""
MAX_LONG_IDS = 100
_LONG_NUMBER = re.compile(LONG_NUMBER)
SPREADSHEET_DIGITS = 15

MISSING = ("NULL", "null", "NA", "N/A", "n/a", "#N/A", "NaN")
"""The words that programs write for no value."""
MAYBE_MISSING = ("None", "none", "NONE", "nan", "<NA>")
"""Those that are taken for no value only in place of a trigger, an actor or another argument."""
NAMIBIA, TWO_LETTER_CODE = "NA", "[A-Z]{2}"
_NO_ROLE = ("none", "null", "na", "n/a", "#n/a", "nan", "<na>")
_NO_EVENT = (*_NO_ROLE, "o", "no_event", "no event", "noevent", "non-event", "no_relation")
"""What classifiers call their negative class, in lower case."""

_NOTICES = {
    "missing-values": (
        "cell",
        "taken as missing: {words}. If that is a real value, --missing '' keeps it.",
        "--missing ''",
    ),
    "literal-values": (
        "cell",
        "read as written, since the text has that word or it stands among two-letter codes: "
        "{words}. If that means no value, list it with --missing.",
        "--missing",
    ),
    "negative-class": (
        "annotation",
        "left out, whose type or role says that there is none: {words}. If that is a real one, "
        "--missing '' keeps it.",
        "--missing ''",
    ),
    "requoted-words": (
        "value",
        "worded otherwise than the text at the stated offsets, whose words were taken: {words}.",
        None,
    ),
    "unfit-offsets": (
        "value",
        "not at the stated offsets, and so looked for in the text: {words}.",
        None,
    ),
}
"""By a diagnostic's code: what it counts, the rest of its message, and its option."""

SPACE = " \t\r\n\xa0"
_FORMULA = re.compile(r"'*[=+\-@\t\r]")
_QUOTED = re.compile(r'"([^"]|"")*"')


_YES = "y yes t true 1 ✓ ✔ ✅ ☑ wahr vrai verdadero verdadeiro vero waar"
_NO = "n no f false 0 ✗ ✘ ❌ ☒ falsch faux falso onwaar"
_YES_OR_NO = dict.fromkeys(_YES.split(), True) | dict.fromkeys(_NO.split(), False)
"""A spreadsheet saves TRUE in the language of its menus."""


class Evidence(Protocol):
    """What the rest of an input can tell of a word such as NA. It is read only when asked for."""

    @property
    def coded_roles(self) -> Container[str]:
        """The roles whose other values are all two-letter codes."""

    def text_of(self, doc_id: str) -> str:
        """Return a document's text from --documents, or "" if there is none."""


class CellCleaner:
    """A cleaner for the cells of one input, which counts what it had to decide about them."""

    def __init__(self, missing: Sequence[str] | None = None, legacy_rules: bool = False) -> None:
        """Take the words in `missing` for missing values, or with None the usual ones."""
        self.legacy_rules = legacy_rules
        self.empty = frozenset(["", *(MISSING if missing is None else map(str.strip, missing))])
        usual = MAYBE_MISSING if legacy_rules else MISSING + MAYBE_MISSING
        self.doubtful = frozenset(usual if missing is None else ())
        """The words that are no value where a text is quoted, unless the text has them."""
        self.special = self.empty | self.doubtful
        """The words that `quote` may not return as they are."""
        stated = frozenset(() if legacy_rules else (word.lower() for word in self.empty if word))
        is_usual = missing is None and not legacy_rules
        self.no_event = frozenset(_NO_EVENT) if is_usual else stated
        self.no_role = frozenset(_NO_ROLE) if is_usual else stated
        self._whole_word = r"\b{}\b" if legacy_rules else r"(?<!\w){}(?!\w)"
        self.evidence: Evidence | None = None
        self.counts: Mapping[str, Counter[str]] = {code: Counter() for code in _NOTICES}
        """The words that each of the notices is about."""
        self.has_doubtful = False
        """Whether a table has doubtful words that were left for its caller to decide."""
        self.long_ids: set[str] = set()
        """The first few ids that a spreadsheet may have rounded."""

    def count(self, code: str, word: str, times: int = 1) -> None:
        """Count a word for the notice with this code."""
        self.counts[code][word] += times

    def clean(self, cell: str) -> str | None:
        """Return a cell without its spaces, or None if it says that there is no value."""
        if (cell := cell.strip(SPACE)) not in self.empty:
            return cell
        if cell:
            self.count("missing-values", cell)
        return None

    def quote(self, cell: str, text: str, doc_id: str = "", role: str = "") -> str | None:
        """Clean words that are quoted from a text. "None" is a value only if the text has it."""
        if (word := cell.strip(SPACE)) not in self.doubtful:
            return self.clean(word)
        evidence = self.evidence
        text = evidence.text_of(doc_id) if evidence and not text else text
        is_value = re.search(self._whole_word.format(word), text) or (
            word == NAMIBIA and evidence and role in evidence.coded_roles
        )
        self.count("literal-values" if is_value else "missing-values", word)
        return word if is_value else None

    def event_type(self, value: object) -> str | None:
        """Return a type. One such as NA is kept, for its whole event to be left out."""
        return (self if self.legacy_rules else VERBATIM).scalar(value)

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
        for code, words in other.counts.items():
            self.counts[code].update(words)
        self.long_ids |= other.long_ids

    def diagnostics(self, path: Path) -> Iterator[Diagnostic]:
        """Yield a notice for each kind of decision that was made about the file."""
        for code, (unit, message, option) in _NOTICES.items():
            if words := self.counts[code]:
                message = message.format(words=_format_counts(words))
                yield Diagnostic(code, f"{path}: {plural(words.total(), unit)} {message}", option)

    def rounded_id(self) -> str | None:
        """Find an id that was rounded. One in full digits may look so by chance, so all must."""
        ids = sorted(self.long_ids)
        if powers := [doc_id for doc_id in ids if not doc_id.isdecimal()]:
            return powers[0]
        return ids[0] if ids and all(map(_looks_rounded, ids)) else None


VERBATIM = CellCleaner(())
"""The cleaner that takes no word for a missing value."""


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
    ends = f"{cell} < '!' OR ({cell} >= '\xa0' AND prefix({cell}, '\xa0'))"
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
    counts = sorted(words.items())
    return listing((f"{word} ({n:,})" if len(words) > 1 else word for word, n in counts), 6)
