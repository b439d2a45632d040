"""One call of a public function: its inputs as sources, how they are read, and its result."""

import dataclasses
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

from adjudica.api.options import Columns
from adjudica.api.outputs import TEXT_ARGUMENTS, check_outputs
from adjudica.api.public import to_builtin
from adjudica.api.values import Data, FilePath, Result
from adjudica.base.diagnostics import Diagnostic, merge_equal, messages
from adjudica.base.errors import AdjudicaWarning, InputError, listing
from adjudica.io.files import File
from adjudica.io.memory import as_rows, encode_frame, encode_rows, is_frame
from adjudica.io.ontology import AUTO, BUILT_IN
from adjudica.io.options import DOCUMENTS, ReadLog, ReadOptions
from adjudica.io.sources import MemorySource, Source
from adjudica.io.tables.rows import check_ending
from adjudica.reports.blocks import Cell, Report, Section, Table
from adjudica.sampling.sizes import DrawSize
from adjudica.session.create import Team
from adjudica.session.folder import Session, session_name


class Call:
    """Turns a function's arguments into sources and `options`, and its report into a result."""

    def __init__(self, arguments: Mapping[str, Any]) -> None:
        self.arguments = arguments
        self._in_memory = 0
        self._paths: list[tuple[str, Path]] = []
        """Each path that was given, with its argument."""
        self.log = ReadLog()
        self.options = self._read_options(arguments)

    def sources(self, data: Data | None, argument: str, keys: Sequence[str] = ()) -> list[Source]:
        """Return an argument's sources.

        `keys` are the columns of a table that may come as a mapping.
        """
        if data is None:
            return []
        if isinstance(data, str | PathLike):
            self.log.paths.append(path := Path(data).expanduser())
            self._paths.append((argument.partition("[")[0], path))
            return [path]
        if is_frame(data):
            return [self._memory_source(encode_frame(data, argument), argument)]
        rest = iter(as_rows(data, keys))
        first = list(islice(rest, 1))
        rows: Iterable[object] = chain(first, rest)
        if len(keys) == 1:
            rows = ({keys[0]: row} if isinstance(row, str) else row for row in rows)
        elif first and (isinstance(first[0], str | PathLike) or is_frame(first[0])):
            # Each part has its own label, or two frames would pass for one file.
            parts = (self.sources(cast(Data, p), f"{argument}[{n}]") for n, p in enumerate(rows))
            return list(chain.from_iterable(parts))
        return [self.from_rows(rows, argument)]

    def from_rows(self, rows: Iterable[object], label: str) -> MemorySource:
        """Return some rows as a source, which messages and signatures call `label`."""
        return self._memory_source(encode_rows(rows, label), label)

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

    def table_output(self, given: FilePath | None) -> Path | None:
        """Return the path of a table to write, once `check_outputs` and its ending allow it."""
        if path := path_of(given):
            check_ending(path)
            self.check_outputs(path)
        return path

    def check_outputs(self, *outputs: Path | None) -> None:
        """Refuse outputs that would lose something. Call it once all the inputs are sources."""
        inputs = [path for argument, path in self._paths if argument not in TEXT_ARGUMENTS]
        texts = [path for argument, path in self._paths if argument in TEXT_ARGUMENTS]
        inputs += filter(
            None, (path_of(self.arguments.get(name)) for name in ("ontology", "parses"))
        )
        check_outputs(outputs, inputs, texts, force=self.arguments["force"])

    def team(self) -> Team:
        """Return the team of a new session, from `judges`, `double`, `group` and `training`."""
        judges, double, group, training = map(
            self.arguments.get, ("judges", "double", "group", "training")
        )
        share = Team.double if double is None else float(double)
        return Team(as_list(judges or ()), share, group, self.optional_file(training, "training"))

    def result(self, report: Report, extra: Iterable[Diagnostic] = (), **more: object) -> Result:
        """Return a report with `more` data, and with all of the call's diagnostics."""
        diagnostics = self._warn([*report.data.get("diagnostics", ()), *extra])
        data = {
            **report.data,
            **more,
            "warnings": messages(diagnostics),
            "diagnostics": diagnostics,
        }
        return Result.of(dataclasses.replace(report, data=data), diagnostics)

    def counts(
        self, title: str, values: Mapping[str, int], extra: Iterable[Diagnostic] = ()
    ) -> Result:
        """Return a result that holds nothing but counts, with its diagnostics as an attribute."""
        return Result.of(counts(title, values), self._warn(extra))

    def _warn(self, extra: Iterable[Diagnostic]) -> list[Diagnostic]:
        """Issue these and the log's diagnostics as warnings, and return them."""
        diagnostics = merge_equal([*self.options.diagnostics(), *extra])
        for message in messages(diagnostics):
            warnings.warn(message, AdjudicaWarning, stacklevel=_callers_level())
        return diagnostics

    def _memory_source(self, data: bytes, label: str) -> MemorySource:
        self._in_memory += 1
        stem = "-".join(re.findall(r"[A-Za-z0-9]+", label))[:60]
        return MemorySource(label, f"{stem}-{self._in_memory}.jsonl", data)

    def _read_options(self, arguments: Mapping[str, Any]) -> ReadOptions:
        documents, each, missing = map(arguments.get, ("documents", "each", "missing"))
        bases = arguments.get("sentence_bases")
        bases = bases if isinstance(bases, Mapping) else {"": bases}
        return ReadOptions(
            documents=None
            if documents is None
            else self.source(documents, "documents", "doc_id", "text"),
            columns={name: str(where) for name, where in (arguments.get("columns") or {}).items()},
            encoding=arguments.get("encoding"),
            sheets=as_list(arguments.get("sheets") or ()),
            missing=None if missing is None else as_list(missing),
            exact_ids=bool(arguments.get("exact_ids")),
            pool_files=bool(arguments.get("pool_files")),
            ignore_unread=bool(arguments.get("ignore_unread")),
            top_level_codes=bool(arguments.get("top_level_codes")),
            lost_zeros=as_list(arguments.get("lost_zeros") or ()),
            each={"": each} if isinstance(each, str) else each or {},
            roles={role: str(where) for role, where in (arguments.get("roles") or {}).items()},
            sentence_bases={
                name: to_builtin("sentence_bases", n, int)
                for name, n in bases.items()
                if n is not None
            },
            first_sentences=arguments.get("first_sentences"),
            exclude_codes=as_list(arguments.get("exclude_codes") or ()),
            ontology=_ontology_source(arguments.get("ontology")),
            labels=as_list(arguments.get("labels") or ()),
            layer=arguments.get("layer"),
            feature=arguments.get("feature"),
            unmarked=arguments.get("unmarked"),
            duplicates=arguments.get("duplicates"),
            log=self.log,
        )


@contextmanager
def open_call(arguments: Mapping[str, Any], **overrides: object) -> Iterator[Call]:
    """Begin a call from the function's `locals()`, among which it finds the reading options."""
    call = Call({**arguments, **overrides})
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


def as_document_columns(columns: Columns) -> dict[str, str | int]:
    """Mark every column as one of the documents, for a command that reads no other table."""
    prefix = f"{DOCUMENTS}:"
    return {prefix + key.removeprefix(prefix): at for key, at in (columns or {}).items()}


def _callers_level() -> int:
    """Return how far up the stack the first line outside this package is."""
    stack = traceback.walk_stack(sys._getframe(1))
    modules = (frame.f_globals.get("__name__", "") for frame, _ in stack)
    return 1 + len(list(takewhile(lambda name: name.startswith("adjudica."), modules)))


def path_of(file: FilePath | None) -> Path | None:
    return None if file is None else Path(file).expanduser()


def as_list(names: Iterable[str]) -> list[str]:
    """Return names as a list. A lone string is one name, and not a list of letters."""
    return [names] if isinstance(names, str) else [str(name) for name in names]


def counts(title: str, values: Mapping[str, Cell]) -> Report:
    """Return a report that is a few named values."""
    rows: list[list[Cell]] = [[name.replace("_", " "), value] for name, value in values.items()]
    return Report(title, values, [Section(title, [Table("", ["", "Value"], rows)])])


def overview(session: Session, summary: Report | None = None) -> Report:
    """Return a report of who has what in a session, after any summary of how it was made."""
    judges = {}
    for judge in session.judges:
        places = [team.index(judge) for team in session.assignments.values() if judge in team]
        judges[judge] = {"primary": places.count(0), "second": len(places) - places.count(0)}
    name, summary = session_name(session.path), summary or Report("", {}, [])
    data = {"session": name, "items": len(session.assignments), "double_judged": session.doubled}
    rows: list[list[Cell]] = [[judge, *judges[judge].values()] for judge in judges]
    note = f"Models: {listing(session.machines)}." if session.machines else ""
    table = Table(name, ["Judge", "As primary judge", "As second"], rows, note)
    sections = [*summary.sections, Section("Judges", [table])]
    team = {"judges": judges, "machines": session.machines}
    return Report(summary.title, {**data, **team, **summary.data}, sections)


def draw_size(per_code: int | str | None, budget: int | None, least: int | None) -> DrawSize | None:
    """Return the size of draw that the options ask for, if they ask for any."""
    if per_code is not None and budget:
        raise InputError("Give --per-code or --budget, not both.")
    if budget:
        return DrawSize(None, int(budget), int(least or DrawSize().min_per_code))
    if least:
        raise InputError("--min-per-code goes with --budget.", remedy="Did you mean --per-code?")
    if per_code is None:
        return None
    if not (str(per_code).isdecimal() or str(per_code).lower() == "all"):
        raise InputError(f"--per-code takes a number or `all`, not {per_code!r}.")
    return DrawSize(int(per_code) if str(per_code).isdecimal() else None)
