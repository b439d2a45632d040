"""How inputs are to be read, and the log of what reading them had to assume."""

import codecs
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, Self

from msgspec import UNSET, Struct, UnsetType

from adjudica.base.diagnostics import Diagnostic, merge_equal
from adjudica.base.errors import InputError
from adjudica.base.hashes import Input
from adjudica.io.cells import CellCleaner
from adjudica.io.sources import NamedSources, Source, describe_input
from adjudica.io.teams import KnownNames
from adjudica.model.document import Document
from adjudica.model.ontology import Ontology

DOCUMENTS = "documents"
"""The name of the documents where a system's name would stand, as in `documents:text`."""
LEGACY_ENCODING = "cp1252"
"""What releases before format 3 took any file for that was not Unicode."""
Side = Literal["system", "gold"]
Unmarked = Literal["empty", "unread"]
Duplicates = Literal["pool", "last"]
OwnedFile = tuple[Path, str]
"""A file, and the name of the input that it is read as."""


@dataclass(frozen=True)
class Layout:
    """Where the user says that fields are. Each WHERE is a header, column number or JMESPath."""

    each: str | None = None
    """The path from a record to its events."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """The WHERE of each field."""
    roles: Mapping[str, str] = field(default_factory=dict)
    """The WHERE of each role."""
    side: Side = "system"
    """Which events to take from a file that holds predictions beside gold."""
    owner: str = field(default="", compare=False)
    """The name of the system or coder."""


class ReadSettings(Struct, frozen=True, kw_only=True):
    """The options that a key or a signature stores: all but the paths, which are inputs."""

    columns: Mapping[str, str] = {}
    sentence_bases: Mapping[str, int] = {}
    first_sentences: int | None = None
    exclude_codes: Sequence[str] = ()
    encoding: str | UnsetType = UNSET
    each: Mapping[str, str] | UnsetType = UNSET
    roles: Mapping[str, str] | UnsetType = UNSET
    sheets: Sequence[str] | UnsetType = UNSET
    missing: Sequence[str] | UnsetType = UNSET
    encodings: Mapping[str, str] | UnsetType = UNSET
    exact_ids: bool | UnsetType = UNSET
    pool_files: bool | UnsetType = UNSET
    ignore_unread: bool | UnsetType = UNSET
    top_level_codes: bool | UnsetType = UNSET
    lost_zeros: Sequence[str] | UnsetType = UNSET
    legacy_inputs: Sequence[str] | UnsetType = UNSET


@dataclass
class ReadLog:
    """What one command's readers had to assume. A file's latest reading replaces any earlier."""

    paths: list[Path] = field(default_factory=list)
    """Every file or folder that the command was told to read."""
    diagnostics: list[Diagnostic] = field(default_factory=list)
    cells: dict[OwnedFile, CellCleaner] = field(default_factory=dict)
    encodings: dict[OwnedFile, str] = field(default_factory=dict)
    """Those of large files, where finding one costs a pass."""
    unread_sheets: dict[OwnedFile, str] = field(default_factory=dict)
    used_sheets: set[str] = field(default_factory=set)
    hints: dict[OwnedFile, str] = field(default_factory=dict)
    """What is worth saying only if the file is refused."""
    one_output: set[str] = field(default_factory=set)
    """The names whose files were found to be parts of one output."""
    documents: Mapping[str, Document] | None = None
    """The option `documents`, if a word such as NA had to be looked up there."""

    def by_file(self) -> Iterator[tuple[Path, Diagnostic]]:
        """Yield the diagnostics about single files, each with its file's path."""
        for (path, _), message in self.unread_sheets.items():
            if message:
                yield path, Diagnostic("unread-sheets", message, "--sheet")
        for (path, _), cells in self.cells.items():
            yield from ((path, diagnostic) for diagnostic in cells.diagnostics(path))


@dataclass(frozen=True, kw_only=True)
class ReadOptions:
    """All that a command can be told about its inputs. Copies made by `replace` share the log."""

    documents: Source | None = None
    """A folder of .txt, PETRARCH's sentence XML, or a table of documents or sentences."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """Where a field stands, by "FIELD" for every input or "NAME:FIELD" for one."""
    encoding: str | None = None
    """The encoding of the files that are not Unicode."""
    encodings: Mapping[str, str] = field(default_factory=dict)
    """What takes the place of `encoding` for some of a session's inputs, by their names."""
    sheets: Sequence[str] = ()
    """The sheets to read, each as SHEET or NAME:SHEET. A sheet's name cannot hold a colon."""
    missing: Sequence[str] | None = None
    """The words that stand for no value, if not the usual ones."""
    exact_ids: bool = False
    """Whether ids are as written, even if they look rounded by a spreadsheet."""
    pool_files: bool = False
    """Whether the files under one name are one output, even if they look like rivals."""

    each: Mapping[str, str] = field(default_factory=dict)
    """The path from a record to its events, by system, or "" for every system."""
    roles: Mapping[str, str] = field(default_factory=dict)
    """Where a role stands, by "ROLE" for every system or "NAME:ROLE" for one."""
    sentence_bases: Mapping[str, int] = field(default_factory=dict)
    """Whether a system counts sentences from 0 or 1, by its name, or "" for every system."""
    first_sentences: int | None = None
    """Set aside events after this many sentences of a document."""
    exclude_codes: Sequence[str] = ()
    """Set aside events of these codes or strata, subcodes included."""
    ignore_unread: bool = False
    """Whether unread keys are passed over, even if they look like types, triggers or arguments."""
    top_level_codes: bool = False
    """Whether a code such as 20 is itself, where nothing shows that it was not 020."""
    lost_zeros: Sequence[str] = ()
    """The inputs in which such a code has lost its zero."""
    ontology: Path | str | Ontology | None = None
    """A file, a built-in one's name, "auto" or a session's own. None leaves it to the codes."""

    labels: Sequence[str] = ()
    """Keep only spans with these labels. Empty keeps all."""
    layer: str | None = None
    feature: str | None = None
    """In WebAnno TSV and UIMA: the layer to read, and its feature that holds the label."""
    unmarked: Unmarked | None = None
    """What a document with no spans is, where its file does not say whether it was read."""
    duplicates: Duplicates | None = None
    """What counts where an annotator has different spans for one document."""

    known: KnownNames = field(default_factory=KnownNames)
    """What the session that is being extended already has."""
    legacy_inputs: Sequence[str] = ()
    """The inputs that a session took in before format 3, which no later check may refuse."""
    earlier_systems: Sequence[str] = ()
    """A session's systems, which its options may name although they are not read again."""
    checked_codes: Sequence[str] = ()
    """The codes that a session excludes already, which need not occur in what is read now."""

    log: ReadLog = field(default_factory=ReadLog, compare=False, repr=False)

    def __post_init__(self) -> None:
        try:
            # Unlike a look-up, this refuses base64 and its kin.
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            problem = f"--encoding: {self.encoding!r} is no known encoding."
            remedy = "Give a name such as utf-8, cp1250, cp1251, mac-roman or shift-jis."
            raise InputError(problem, remedy=remedy) from None

    @property
    def codec(self) -> str | None:
        """The standard name of `encoding`."""
        return codecs.lookup(self.encoding).name if self.encoding else None

    @property
    def legacy_rules(self) -> bool:
        """Whether values are read as before format 3.

        That holds for all inputs of such a session, or equal events of two systems would differ.
        """
        return bool(self.legacy_inputs)

    def as_legacy(self, names: Collection[str]) -> Self:
        """Spell out what was assumed of a session's inputs before format 3."""
        encodings = {} if self.encoding else dict.fromkeys(names, LEGACY_ENCODING)
        return replace(self, encodings=encodings, legacy_inputs=list(names))

    def new_cleaner(self) -> CellCleaner:
        """Return a cleaner of cells, whose counts go to no log."""
        return CellCleaner(self.missing, self.legacy_rules)

    def for_input(self, name: str) -> Self:
        """Return the options with the encoding of one input."""
        return replace(self, encoding=self.encodings[name]) if name in self.encodings else self

    def columns_of(self, name: str) -> dict[str, str]:
        """Return the columns that were given for one input; with "", those for every input."""
        return options_for(self.columns, name)

    def document_columns(self) -> dict[str, str]:
        """Return the columns that were given for the table of documents."""
        prefix = f"{DOCUMENTS}:"
        return {k.removeprefix(prefix): v for k, v in self.columns.items() if k.startswith(prefix)}

    def layout(self, name: str, side: Side = "system") -> Layout:
        """Return where one system's events, fields and roles are."""
        path = self.each.get(name, self.each.get(""))
        return Layout(path, self.columns_of(name), options_for(self.roles, name), side, name)

    def id_header(self, name: str) -> str:
        """Return the header under which one input has its document ids."""
        return self.columns_of(name).get("doc_id", "doc_id")

    def base_of(self, name: str) -> int | None:
        """Return the number that a system gives its first sentence, if that was stated."""
        return self.sentence_bases.get(name, self.sentence_bases.get(""))

    def sheets_of(self, name: str) -> dict[str, str]:
        """Return the sheets to read of one input, by their options. Its own replace the rest."""
        parts = [(option, *option.rpartition(":")[::2]) for option in self.sheets]
        named = {option: sheet for option, owner, sheet in parts if owner.strip() == name}
        return named or {option: sheet for option, owner, sheet in parts if not owner}

    def extended(self, update: "ReadOptions", added: Collection[str]) -> Self:
        """Return a session's options, with `update` for reading the systems `added` to it."""
        for name in ("documents", "ontology"):
            if getattr(update, name) and not getattr(self, name):
                raise InputError(f"The session was made without --{name}, and cannot gain it.")
        if update.first_sentences not in (None, self.first_sentences):
            raise InputError("--first-sentences cannot change once a session is made.")
        bases = {n: base for n in added if (base := update.base_of(n)) is not None}
        encodings = {n: e for n in added if (e := update.encoding) and e != self.encoding}
        return replace(
            self,
            documents=update.documents or self.documents,
            columns={**self.columns, **_prefix_options(update.columns, added)},
            sentence_bases={**self.sentence_bases, **bases},
            exclude_codes=list(dict.fromkeys([*self.exclude_codes, *update.exclude_codes])),
            each={**self.each, **{n: e for n in added if (e := update.layout(n).each)}},
            roles={**self.roles, **_prefix_options(update.roles, added)},
            encodings={**self.encodings, **encodings},
            sheets=update.sheets or self.sheets,
            missing=self.missing if update.missing is None else update.missing,
            exact_ids=self.exact_ids or update.exact_ids,
            pool_files=self.pool_files or update.pool_files,
            ignore_unread=self.ignore_unread or update.ignore_unread,
            top_level_codes=self.top_level_codes or update.top_level_codes,
            lost_zeros=[*self.lost_zeros, *update.lost_zeros],
            ontology=update.ontology or self.ontology,
            log=update.log,
        )

    def settings(self) -> ReadSettings:
        """Return the options that a session's key or a signature stores."""
        return ReadSettings(
            columns=dict(self.columns),
            sentence_bases=dict(self.sentence_bases),
            first_sentences=self.first_sentences,
            exclude_codes=list(self.exclude_codes),
            encoding=self.encoding or UNSET,
            each=dict(self.each) or UNSET,
            roles=dict(self.roles) or UNSET,
            sheets=list(self.sheets) or UNSET,
            missing=UNSET if self.missing is None else list(self.missing),
            encodings=dict(self.encodings) or UNSET,
            exact_ids=self.exact_ids or UNSET,
            pool_files=self.pool_files or UNSET,
            ignore_unread=self.ignore_unread or UNSET,
            top_level_codes=self.top_level_codes or UNSET,
            lost_zeros=list(self.lost_zeros) or UNSET,
            legacy_inputs=list(self.legacy_inputs) or UNSET,
        )

    def inputs(self, systems: NamedSources) -> list[Input]:
        """Describe systems' events, with any documents and ontology, as a session's key does."""
        named = [("events", name, source) for name in systems for source in systems[name]]
        shared = {DOCUMENTS: self.documents, "ontology": self.ontology}
        named += [
            (role, role, value) for role, value in shared.items() if isinstance(value, Source)
        ]
        return [describe_input(name, source, role) for role, name, source in named]

    def diagnostics(self) -> list[Diagnostic]:
        """Return the diagnostics of everything that was read so far."""
        unused_sheets = (
            Diagnostic(
                "unused-sheet",
                f"--sheet {option} was not used: no workbook that it is for has such a sheet.",
                "--sheet",
            )
            for option in self.sheets
            if option not in self.log.used_sheets
        )
        by_file = (diagnostic for _, diagnostic in self.log.by_file())
        return merge_equal([*by_file, *unused_sheets, *self.log.diagnostics])

    def advice(self, path: Path | str | None) -> list[str]:
        """Return what was assumed that may explain an error in this file, or in none."""
        hints = [(file, diagnostic.message) for file, diagnostic in self.log.by_file()]
        hints += [(file, hint) for (file, _), hint in self.log.hints.items()]
        relevant = (hint for file, hint in hints if not path or file == Path(path))
        return list(dict.fromkeys(relevant))


def options_for(values: Mapping[str, str], name: str) -> dict[str, str]:
    """Return the values for every input, in the order given, unless the named one has its own."""
    parts = [(*key.rpartition(":")[::2], value) for key, value in values.items()]
    return {key: value for scope in ("", name) for owner, key, value in parts if owner == scope}


def _prefix_options(values: Mapping[str, str], names: Collection[str]) -> dict[str, str]:
    return {f"{n}:{key}": value for n in names for key, value in options_for(values, n).items()}
