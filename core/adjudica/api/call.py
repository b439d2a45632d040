"""One call of a public function: its inputs as sources, how they are read, and its result."""

import re
import sys
import traceback
import warnings
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import chain, islice, takewhile
from os import PathLike
from pathlib import Path
from typing import Any, cast

from adjudica.api.arguments import check_positive, plain
from adjudica.api.values import Data, FilePath, Result
from adjudica.base.diagnostics import Diagnostic, merge_equal, messages
from adjudica.base.errors import AdjudicaWarning, InputError
from adjudica.io.files import File
from adjudica.io.memory import as_rows, encode_frame, encode_rows, is_frame
from adjudica.io.ontology import AUTO, BUILT_IN
from adjudica.io.options import DOCUMENTS, ReadLog, ReadOptions
from adjudica.io.sources import MemorySource, Source
from adjudica.reports.blocks import Cell, Report, Section, Table


class Call:
    """Turns a function's arguments into sources and `options`, and its report into a result."""

    def __init__(self, reading: Mapping[str, Any]) -> None:
        """`reading` has those of the function's arguments that say how inputs are read."""
        self._in_memory = 0
        self.log = ReadLog()
        self.options = self._read_options(reading)

    def sources(self, data: Data | None, argument: str, keys: Sequence[str] = ()) -> list[Source]:
        """`keys` are the columns of a table that may come as a mapping, or as a list if one."""
        if data is None:
            return []
        if isinstance(data, str | PathLike):
            self.log.paths.append(path := Path(data).expanduser())
            return [path]
        if is_frame(data):
            return [self._held(encode_frame(data, argument), argument)]
        rest = iter(as_rows(data, keys))
        first = list(islice(rest, 1))
        rows: Iterable[object] = chain(first, rest)
        if len(keys) == 1:
            rows = ({keys[0]: row} if isinstance(row, str) else row for row in rows)
        elif first and (isinstance(first[0], str | PathLike) or is_frame(first[0])):
            return [source for part in rows for source in self.sources(cast(Data, part), argument)]
        return [self.from_rows(rows, argument)]

    def from_rows(self, rows: Iterable[object], label: str) -> MemorySource:
        """Return some rows as a source, which messages and signatures call `label`."""
        return self._held(encode_rows(rows, label), label)

    def source(self, data: Data, argument: str, *keys: str) -> Source:
        sources = self.sources(data, argument, keys)
        if len(sources) != 1:
            raise InputError(f"{argument} takes one file or table, not {len(sources):,}.")
        return sources[0]

    def named(self, inputs: Mapping[str, Data] | None, argument: str) -> dict[str, list[Source]]:
        if not isinstance(inputs, Mapping | None):
            raise InputError(f'{argument} takes a mapping, as in {{"first": "first.csv"}}.')
        named = (inputs or {}).items()
        return {str(name): self.sources(data, f"{argument}[{name!r}]") for name, data in named}

    def open(self, source: Source, argument: str) -> File:
        """Return a source as a file, which --sheet knows by the argument's option."""
        return File.at(source, self.options, argument.replace("_", "-"))

    def file(self, data: Data, argument: str, *keys: str) -> File:
        return self.open(self.source(data, argument, *keys), argument)

    def optional_file(self, data: Data | None, argument: str, *keys: str) -> File | None:
        return None if data is None else self.file(data, argument, *keys)

    def result(self, report: Report, doubts: Iterable[Diagnostic] = (), **more: object) -> Result:
        """Return a report with `more` data, and with all of the call's diagnostics."""
        diagnostics = self._warn([*report.data.get("diagnostics", ()), *doubts])
        data = {
            **report.data,
            **more,
            "warnings": messages(diagnostics),
            "diagnostics": diagnostics,
        }
        return Result.of(Report(report.title, data, report.sections), diagnostics)

    def counts(
        self, title: str, values: Mapping[str, int], doubts: Iterable[Diagnostic] = ()
    ) -> Result:
        """Return a result that holds nothing but counts, with its diagnostics as an attribute."""
        return Result.of(counts(title, values), self._warn(doubts))

    def _warn(self, doubts: Iterable[Diagnostic]) -> list[Diagnostic]:
        """Issue these and the log's diagnostics as warnings, and return them."""
        diagnostics = merge_equal([*self.options.diagnostics(), *doubts])
        for message in messages(diagnostics):
            warnings.warn(message, AdjudicaWarning, stacklevel=_callers_level())
        return diagnostics

    def _held(self, data: bytes, label: str) -> MemorySource:
        self._in_memory += 1
        stem = "-".join(re.findall(r"[A-Za-z0-9]+", label))[:60]
        return MemorySource(label, f"{stem}-{self._in_memory}.jsonl", data)

    def _read_options(self, reading: Mapping[str, Any]) -> ReadOptions:
        check_positive(first_sentences=reading.get("first_sentences"))
        documents, each, missing = map(reading.get, ("documents", "each", "missing"))
        bases = reading.get("sentence_bases")
        bases = bases if isinstance(bases, Mapping) else {"": bases}
        return ReadOptions(
            documents=None
            if documents is None
            else self.source(documents, "documents", "doc_id", "text"),
            columns={name: str(where) for name, where in (reading.get("columns") or {}).items()},
            encoding=reading.get("encoding"),
            sheets=listed(reading.get("sheets") or ()),
            missing=None if missing is None else listed(missing),
            each={"": each} if isinstance(each, str) else each or {},
            roles={role: str(where) for role, where in (reading.get("roles") or {}).items()},
            sentence_bases={
                name: plain("sentence_bases", n, int) for name, n in bases.items() if n is not None
            },
            first_sentences=reading.get("first_sentences"),
            exclude_codes=listed(reading.get("exclude_codes") or ()),
            ontology=_ontology_source(reading.get("ontology")),
            labels=listed(reading.get("labels") or ()),
            layer=reading.get("layer"),
            feature=reading.get("feature"),
            log=self.log,
        )


@contextmanager
def calling(reading: Mapping[str, Any] | None = None, **more: object) -> Iterator[Call]:
    call = Call({**(reading or {}), **more})
    try:
        yield call
    except InputError as error:
        # What was assumed may be why a header, a word or a quote was not found.
        if not (assumed := call.options.advice(error.path)):
            raise
        remedy = "\n".join(filter(None, [error.remedy, *assumed]))
        raise InputError(error.problem, path=error.path, line=error.line, remedy=remedy) from None


def _ontology_source(given: FilePath | None) -> Path | str | None:
    """Return a built-in ontology's name, unless there is a file of that name."""
    path, name = path_of(given), str(given).lower()
    return name if path and name in (*BUILT_IN, AUTO) and not path.is_file() else path


def of_documents(columns: Mapping[str, str] | None) -> dict[str, str]:
    """Mark every column as one of the documents, for a command that reads no other table."""
    prefix = f"{DOCUMENTS}:"
    return {prefix + key.removeprefix(prefix): at for key, at in (columns or {}).items()}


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
