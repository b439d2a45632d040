"""How event files are to be read."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, Self

from msgspec import UNSET, Struct, UnsetType

from adjudica.base.errors import InputError, listing
from adjudica.base.hashes import Input, describe
from adjudica.io.common.events import Layout
from adjudica.io.events.fields import EVENT_FIELDS, SCORE, TRIGGER
from adjudica.model.ontology import Ontology
from adjudica.sampling.fields import DOCUMENT_FIELDS

DOCUMENTS = "documents"
"""Stands for the table of documents where a system's name would, as in `documents:text`."""


Systems = Mapping[str, Sequence[Path]]
"""Each system's files, by its name."""


class ReadSettings(Struct, frozen=True, kw_only=True):
    """What a key or a signature keeps of the options: all but the paths, which are inputs."""

    columns: Mapping[str, str] = {}
    sentence_bases: Mapping[str, int] = {}
    first_sentences: int | None = None
    exclude_codes: Sequence[str] = ()
    encoding: str | UnsetType = UNSET
    each: Mapping[str, str] | UnsetType = UNSET
    roles: Mapping[str, str] | UnsetType = UNSET
    sheets: Sequence[str] | UnsetType = UNSET
    missing: Sequence[str] | UnsetType = UNSET


@dataclass(frozen=True)
class EventOptions:
    """What every command that reads events can be told about them."""

    documents: Path | None = None
    """A folder of .txt, PETRARCH's sentence XML, or a table of documents or sentences."""
    columns: Mapping[str, str] = field(default_factory=dict)
    """The header of a field, by "FIELD" for every system or "NAME:FIELD" for one."""
    sentence_bases: Mapping[str, int] = field(default_factory=dict)
    """Whether a system counts sentences from 0 or 1, by its name, or "" for every system."""
    first_sentences: int | None = None
    """Set aside events after this many sentences of a document."""
    exclude_codes: Sequence[str] = ()
    """Set aside events of these codes or strata, subcodes included."""
    ontology: Path | str | Ontology | None = None
    """A file, a built-in one's name, "auto" or a session's own. None leaves it to the codes."""
    encoding: str | None = None
    """That of the files which are not Unicode, for the record."""
    each: Mapping[str, str] = field(default_factory=dict)
    """The path from a record to its events, by system, or "" for every system."""
    roles: Mapping[str, str] = field(default_factory=dict)
    """Where a role stands, by "ROLE" for every system or "NAME:ROLE" for one."""
    sheets: Sequence[str] = ()
    missing: Sequence[str] | None = None
    """Both for the record, as `encoding` is."""

    def columns_of(self, name: str) -> dict[str, str]:
        """The headers that were given for one system; with "", those for every system."""
        return _own(self.columns, name)

    def layout(self, name: str, side: Literal["system", "gold"] = "system") -> Layout:
        each = self.each.get(name, self.each.get(""))
        return Layout(each, self.columns_of(name), _own(self.roles, name), side, name)

    def document_columns(self) -> dict[str, str]:
        prefix = f"{DOCUMENTS}:"
        return {k.removeprefix(prefix): v for k, v in self.columns.items() if k.startswith(prefix)}

    def id_header(self, name: str) -> str:
        return self.columns_of(name).get("doc_id", "doc_id")

    def base_of(self, name: str) -> int | None:
        return self.sentence_bases.get(name, self.sentence_bases.get(""))

    def check(self, names: Collection[str]) -> None:
        """Refuse an option that names no system or no field, and would be silently ignored."""
        for key in self.columns:
            owner, _, name = key.rpartition(":")
            _check_owner(owner, [*names, DOCUMENTS], "--column")
            fields = [f.name for f in (DOCUMENT_FIELDS if owner == DOCUMENTS else EVENT_FIELDS)]
            fields[4:4] = () if owner == DOCUMENTS else (TRIGGER.name, SCORE.name)
            if name not in fields:
                raise InputError(
                    f"--column: there is no field {name!r}.",
                    remedy=f"Write FIELD=HEADER, where FIELD is one of {listing(fields, 20)}.",
                )
        for key in self.roles:
            _check_owner(key.rpartition(":")[0], names, "--role")
        for owner in self.each:
            _check_owner(owner, names, "--each")
        for owner, base in self.sentence_bases.items():
            _check_owner(owner, names, "--sentence-base")
            if base not in (0, 1):
                raise InputError(f"Sentences count from 0 or 1, not from {base}.")

    def extended(self, more: "EventOptions", added: Collection[str]) -> Self:
        """A session's options, with `more` for reading the systems `added` to it."""
        for name in ("documents", "ontology"):
            if getattr(more, name) and not getattr(self, name):
                raise InputError(f"The session was made without --{name}, and cannot gain it.")
        if more.first_sentences not in (None, self.first_sentences):
            raise InputError("--first-sentences cannot change once a session is made.")
        more.check(added)
        bases = {n: base for n in added if (base := more.base_of(n)) is not None}
        return replace(
            self,
            documents=more.documents or self.documents,
            columns={**self.columns, **_under(more.columns, added)},
            sentence_bases={**self.sentence_bases, **bases},
            exclude_codes=list(dict.fromkeys([*self.exclude_codes, *more.exclude_codes])),
            each={**self.each, **{n: e for n in added if (e := more.layout(n).each)}},
            roles={**self.roles, **_under(more.roles, added)},
            encoding=more.encoding or self.encoding,
            sheets=more.sheets or self.sheets,
            missing=self.missing if more.missing is None else more.missing,
            ontology=more.ontology or self.ontology,
        )

    def settings(self) -> ReadSettings:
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
        )

    def inputs(self, systems: Systems) -> list[Input]:
        named = [("events", name, path) for name, paths in systems.items() for path in paths]
        others = {"documents": self.documents, "ontology": self.ontology}
        named += [(role, role, path) for role, path in others.items() if isinstance(path, Path)]
        return [describe(name, path, role) for role, name, path in named]


def _own(values: Mapping[str, str], name: str) -> dict[str, str]:
    """Those for every system, in the order given, unless the named one has its own."""
    parts = [(*key.rpartition(":")[::2], value) for key, value in values.items()]
    return {key: value for wanted in ("", name) for owner, key, value in parts if owner == wanted}


def _under(values: Mapping[str, str], names: Collection[str]) -> dict[str, str]:
    return {f"{name}:{key}": value for name in names for key, value in _own(values, name).items()}


def _check_owner(owner: str, names: Collection[str], option: str) -> None:
    if owner and owner not in names:
        raise InputError(
            f"{option}: no input is named {owner!r}.", remedy=f"The names are {listing(names)}."
        )


def named_files(systems: Systems) -> list[tuple[str, Path]]:
    if not systems or not all(systems.values()):
        raise InputError("There are no events to read.", remedy="Give --system NAME=FILE.")
    return [(name, path) for name, paths in systems.items() for path in paths]


def no_text(path: Path) -> InputError:
    return InputError(
        "these events come without their text, which judges need to see.",
        path=path,
        remedy="Give it with --documents: a folder of .txt files, or a table of doc_id and text.\n"
        "If this file has it under another name, give --column text=WHERE.",
    )
