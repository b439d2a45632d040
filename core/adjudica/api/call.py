"""One call of a public function: its inputs as files, and its result."""

import re
import sys
import traceback
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice, takewhile
from os import PathLike
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeVar, cast

from adjudica.api.values import Data, FilePath, FileReading, Result
from adjudica.base.errors import AdjudicaWarning, InputError
from adjudica.base.hashes import naming
from adjudica.base.held import holding
from adjudica.io.common.table_reading import TableReading, reading_tables
from adjudica.io.files import Decoding, decoding
from adjudica.io.memory import as_rows, is_frame, write_frame, write_rows
from adjudica.reports.blocks import Cell, Paragraph, Report, Section, Table
from adjudica.reports.formats import to_json

Value = TypeVar("Value")


class Call:
    def __init__(
        self,
        folder: Path,
        decoded: Decoding,
        tables: TableReading,
        held: dict[Path, str],
        named: list[Path],
    ) -> None:
        self._folder, self._decoded, self._named = folder, decoded, named
        self.tables, self.held = tables, held
        self.notices: list[str] = []
        """What the user should know of how the inputs were taken."""

    def files(self, data: Data | None, argument: str, keys: Sequence[str] = ()) -> list[Path]:
        """`keys` are the columns of a table that may come as a mapping, or as a list if one."""
        if data is None:
            return []
        if isinstance(data, str | PathLike):
            self._named.append(Path(data).expanduser())
            return self._named[-1:]
        if is_frame(data):
            write_frame(data, copy := self._hold(argument))
            return [copy]
        rest = iter(as_rows(data, keys))
        first = list(islice(rest, 1))
        rows: Iterable[object] = chain(first, rest)
        if len(keys) == 1:
            rows = ({keys[0]: row} if isinstance(row, str) else row for row in rows)
        elif first and (isinstance(first[0], str | PathLike) or is_frame(first[0])):
            return [path for each in rows for path in self.files(cast(Data, each), argument)]
        return [self.written(rows, argument)]

    def written(self, rows: Iterable[object], label: str) -> Path:
        """A file of some rows, which messages and signatures call `label`."""
        write_rows(rows, copy := self._hold(label))
        return copy

    def one(self, data: Data, argument: str, *keys: str) -> Path:
        paths = self.files(data, argument, keys)
        if len(paths) != 1:
            raise InputError(f"{argument} takes one file or table, not {len(paths):,}.")
        return paths[0]

    def file(self, data: Data | None, argument: str, *keys: str) -> Path | None:
        return None if data is None else self.one(data, argument, *keys)

    def named(self, inputs: Mapping[str, Data] | None, argument: str) -> dict[str, list[Path]]:
        if not isinstance(inputs, Mapping | None):
            raise InputError(f'{argument} takes a mapping, as in {{"first": "first.csv"}}.')
        named = (inputs or {}).items()
        return {str(name): self.files(data, f"{argument}[{name!r}]") for name, data in named}

    def result(self, report: Report, doubts: Iterable[str] = (), **more: object) -> Result:
        """`more` is added to the report's data. Its "warnings", if it has any, are completed."""
        data = {**report.data, **more}
        said = self.relabelled(
            [
                *self._decoded.warnings,
                *self.tables.warnings,
                *self.notices,
                *data.get("warnings", ()),
            ]
        )
        if "warnings" in data:
            data["warnings"] = said
        said = list(dict.fromkeys([*said, *self.relabelled(list(doubts))]))
        for warning in said:
            warnings.warn(warning, AdjudicaWarning, stacklevel=_callers_level())
        if self.held:
            data = self.relabelled(to_json(replace(report, data=data)))
        return Result.of(Report(report.title, data, self.relabelled(report.sections)), said)

    def relabelled(self, value: Value) -> Value:
        """Text, JSON values or blocks, with arguments named in place of their temporary files."""
        new: Any = value
        match new:
            case str() if str(self._folder) in new:
                for path, argument in self.held.items():
                    command = rf"`?adjudica inspect '?{re.escape(str(path))}['`]?"
                    new = re.sub(command, "`adjudica.inspect(data)`", new)
                    new = new.replace(str(path), argument)
            case list() | tuple():
                new = [self.relabelled(each) for each in new]
            case dict():
                new = {name: self.relabelled(each) for name, each in new.items()}
            case Section() | Table() | Paragraph():
                new = replace(new, **self.relabelled(vars(new)))
        return cast(Value, new)

    def _hold(self, argument: str) -> Path:
        name = "-".join(re.findall(r"[A-Za-z0-9]+", argument))[:60]
        path = self._folder / f"{name}-{len(self.held) + 1}.jsonl"
        self.held[path] = argument
        return path


@contextmanager
def calling(reading: FileReading | None = None) -> Iterator[Call]:
    reading = reading or {}
    missing = reading.get("missing")
    words = None if missing is None else listed(missing)
    with (
        TemporaryDirectory(prefix="adjudica-") as folder,
        decoding(reading.get("encoding")) as decoded,
        reading_tables(listed(reading.get("sheets") or ()), words) as tables,
        holding() as held,
        naming() as named,
    ):
        call = Call(Path(folder), decoded, tables, held, named)
        try:
            yield call
        except InputError as error:
            # What was assumed may be why a header, a word or a quote was not found.
            assumed = [*decoded.warnings, *tables.advice(error.path)]
            if not (held or assumed):
                raise
            advice = "\n".join(filter(None, [error.remedy, *assumed]))
            problem, remedy = call.relabelled(error.problem), call.relabelled(advice) or None
            place = held.get(Path(error.path), error.path) if error.path else None
            raise InputError(problem, path=place, line=error.line, remedy=remedy) from None


def _callers_level() -> int:
    """How far up the stack the first line outside this package is."""
    stack = traceback.walk_stack(sys._getframe(1))
    modules = (frame.f_globals.get("__name__", "") for frame, _ in stack)
    return 1 + len(list(takewhile(lambda name: name.startswith("adjudica."), modules)))


def path_of(file: FilePath | None) -> Path | None:
    return None if file is None else Path(file).expanduser()


def listed(names: Iterable[str]) -> list[str]:
    """A lone string is one name, and not a list of letters."""
    return [names] if isinstance(names, str) else [str(name) for name in names]


def counts(title: str, values: Mapping[str, Cell]) -> Report:
    """A result that is a few named values."""
    rows: list[list[Cell]] = [[name.replace("_", " "), value] for name, value in values.items()]
    return Report(title, values, [Section(title, [Table("", ["", "Value"], rows)])])
