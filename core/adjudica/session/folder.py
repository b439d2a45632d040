"""Reading a session's folder.

session.json        format, id, kind and options
reference.json      what judging looks things up in, such as the ontology; a batch may replace it
batches/0001/       items, assignments, documents and training; each change adds a batch
batches/0001/key/   whose each item is, the seed and the inputs; the owner's alone
journals/           one file for each person, and one each for imports and merges
packets-out/        an empty file for each judge who was packed for, until the next merge
"""

import json
import os
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from itertools import count
from operator import attrgetter
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar, cast

from msgspec import Struct, convert

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import SessionError, StorageError, listing
from adjudica.base.hashes import Input
from adjudica.session.editions import FIRST_EDITION, Edition, edits_between
from adjudica.session.kind import Kind, Kinds
from adjudica.session.records import Answer, Example, Item
from adjudica.store.disk import Value, read_bytes, read_sealed, reading
from adjudica.text.edits import TextEdit

FORMAT = 3
HOME = Path("sessions")
DIAGNOSTICS = "key/diagnostics.json"
MANIFEST = "session.json"
BATCH_FILES = (
    "items",
    "team",
    "documents",
    "training",
    "rulings",
    "editions",
    "reference",
    "model-items",
)
"""The files of a batch."""


Settings = TypeVar("Settings")


class Manifest(Struct, frozen=True, omit_defaults=True):
    """The contents of session.json."""

    format: int
    id: str
    kind: str
    options: Mapping[str, object]
    """The options of its kind, which the kind parses."""
    packet_for: str | None = None


class _FormatVersion(Struct):
    """All that a manifest of any format is sure to have."""

    format: int
    kind: str


class Roster(Struct, frozen=True, omit_defaults=True):
    """The judges after a batch, and the assignments that it adds or replaces."""

    judges: list[str]
    active: list[str]
    """Those who receive new items."""
    double: float
    assignments: dict[str, list[str]]
    keyed: bool | None = None
    """Whether the batch was written with a key. The first releases did not say."""
    machines: Sequence[str] = ()
    """Models that it adds. Their verdicts are imported, and only compared with the judges'."""
    withdrawn: Sequence[str] = ()
    """Items that it takes out of the session. Their records stay, and count for nothing."""
    corrects: bool = False
    """Whether the batch was written with editions and a reference, so that a loss is noticed."""
    model_items: Mapping[str, Sequence[str]] | None = None
    """By model, the items that it has beyond the judges'. It replaces the earlier lists."""


class Withdrawn(NamedTuple):
    """An item that was taken out of a session, as it last stood."""

    item: Item
    judges: list[str]
    edition: str


class Key(Struct, Generic[Settings], frozen=True, kw_only=True):
    """What judges may not know. Each kind adds what it scores with."""

    settings: Settings
    inputs: Sequence[Input]
    seed: int
    repeats: Mapping[str, str] = {}
    """Items that ask an earlier one again, with its id. They enter neither credit nor agreement."""


class Session:
    """The items and assignments of a session as they stood when it was opened."""

    def __init__(self, path: Path, kinds: Kinds) -> None:
        self.path, self.kinds = path, kinds
        self.manifest = _read_manifest(path, kinds)
        self.id, self.packet_for = self.manifest.id, self.manifest.packet_for
        self.journals = path / "journals"
        self.batches = self._list_batches()
        self.assignments: dict[str, list[str]] = {}
        """Each item's judges, primary first."""
        self.rosters = list(self._read_batch_files("team", Roster))
        self.machines = [name for team in self.rosters for name in team.machines]
        self._withdrawals: dict[str, tuple[list[str], int]] = {}
        """Each withdrawn item's judges, and how many batches came before it went."""
        for number, team in enumerate(self.rosters):
            self.assignments.update(team.assignments)
            for name in self._withdrawals.keys() & team.assignments.keys():
                del self._withdrawals[name]
            for name in team.withdrawn:
                self._withdrawals[name] = self.assignments.pop(name, []), number
            self.judges, self.active_judges, self.double = team.judges, team.active, team.double
        self._keys: dict[object, Any] = {}

    def latest(self) -> "Session":
        """Return this session, or a fresh view if it has been extended or reassigned since."""
        return self if self._list_batches() == self.batches else Session(self.path, self.kinds)

    @cached_property
    def kind(self) -> Kind:
        kind = self.kinds[self.manifest.kind]
        later = zip(self.batches[1:], self.rosters[1:], strict=True)
        newest = [self.path, *(batch for batch, team in later if team.corrects)][-1]
        reference = read_sealed(newest / "reference.json", kind.reference_type)
        with reading(self.path / MANIFEST):
            return kind(reference, convert(self.manifest.options, kind.options_type))

    @cached_property
    def items(self) -> dict[str, Item]:
        """The items by id, in judging order. Each is as the last batch that has it shows it."""
        current = (item for item in self._for_people.values() if item.id not in self._withdrawals)
        return {item.id: item for item in sorted(current, key=attrgetter("order"))}

    @cached_property
    def all_items(self) -> dict[str, Item]:
        """Every item that a record may name, also those that were withdrawn or are a model's."""
        shape: Any = Item[self.kind.content_type]  # type: ignore[name-defined]
        drawn = {
            item.id: item
            for batch, team in zip(self.batches, self.rosters, strict=True)
            if team.model_items is not None
            for item in read_sealed(batch / "model-items.json", list[shape])
        }
        return drawn | self._for_people

    @cached_property
    def model_items(self) -> Mapping[str, Sequence[str]]:
        """By model, the ids of the items in its own draw that no judge has."""
        lists = [{}, *(t.model_items for t in self.rosters if t.model_items is not None)][-1]
        return {m: [i for i in ids if i not in self.assignments] for m, ids in lists.items()}

    @cached_property
    def model_only(self) -> frozenset[str]:
        """The ids of the items that some model has, and no judge."""
        return frozenset().union(*self.model_items.values())

    def is_for_people(self, item: str) -> bool:
        """Say whether the judges have an item, or had it. Any other is for models alone."""
        return item in self._for_people

    @cached_property
    def _for_people(self) -> dict[str, Item]:
        return {item.id: item for batch in self._items_by_batch() for item in batch}

    def _items_by_batch(self) -> Iterator[list[Item]]:
        shape: Any = Item[self.kind.content_type]  # type: ignore[name-defined]
        return self._read_batch_files("items", list[shape])

    @cached_property
    def withdrawn(self) -> dict[str, Withdrawn]:
        return {
            name: Withdrawn(self._for_people[name], judges, self._editions_before[number])
            for name, (judges, number) in self._withdrawals.items()
        }

    @cached_property
    def earlier_forms(self) -> dict[str, list[tuple[Item, str]]]:
        """By item, each form that a correction replaced, with its edition, the newest first."""
        last: dict[str, Item] = {}
        forms: dict[str, list[tuple[Item, str]]] = {}
        for number, batch in enumerate(self._items_by_batch() if self.editions else ()):
            for item in batch:
                if item.id in last and self.rosters[number].corrects:
                    forms.setdefault(item.id, []).insert(
                        0, (last[item.id], self._editions_before[number])
                    )
                last[item.id] = item
        return forms

    @cached_property
    def editions(self) -> list[Edition]:
        """The corrections since the session was made, oldest first."""
        return [edition for batch in self._editions_by_batch for edition in batch]

    @property
    def edition(self) -> str:
        """The id of the edition in which the items' offsets count."""
        return self.editions[-1].id if self.editions else FIRST_EDITION

    def has_edition(self, name: str) -> bool:
        return name == FIRST_EDITION or any(edition.id == name for edition in self.editions)

    def edits_since(self, edition: str, doc_id: str) -> list[TextEdit]:
        """Return the corrections that a document has had since an edition."""
        return edits_between(self.editions, doc_id, edition, self.edition)

    @cached_property
    def _editions_before(self) -> list[str]:
        """The edition that the session had before each batch."""
        editions = [FIRST_EDITION]
        for batch in self._editions_by_batch:
            editions.append(batch[-1].id if batch else editions[-1])
        return editions

    @cached_property
    def _editions_by_batch(self) -> list[list[Edition]]:
        return [
            read_sealed(batch / "editions.json", list[Edition]) if team.corrects else []
            for batch, team in zip(self.batches, self.rosters, strict=True)
        ]

    @cached_property
    def groups(self) -> list[str]:
        return list(dict.fromkeys(item.group for item in self.items.values()))

    @cached_property
    def documents(self) -> dict[str, str]:
        parts = self._read_batch_files("documents", dict[str, str])
        return {name: text for part in parts for name, text in part.items()}

    @cached_property
    def training(self) -> list[Example]:
        """The newest set of examples."""
        shape: Any = Example[self.kind.content_type, self.kind.answer_type]  # type: ignore[name-defined]
        return [[], *self._read_batch_files("training", list[shape])][-1]

    @cached_property
    def rulings(self) -> dict[str, Answer]:
        """In a packet, the rulings that overruled its judge when it was last packed, by item."""
        shape: Any = dict[str, self.kind.answer_type]  # type: ignore[name-defined]
        return [{}, *self._read_batch_files("rulings", shape)][-1]

    @cached_property
    def key_folders(self) -> list[Path]:
        """The key folders that were written, oldest first, even if they are gone."""
        return [
            batch / "key"
            for batch, keyed in zip(
                self.batches, [team.keyed for team in self.rosters], strict=True
            )
            if not self.packet_for and (_had_key(batch) if keyed is None else keyed)
        ]

    @property
    def key(self) -> Key[Mapping[str, object]]:
        """The part of the key that every kind has."""
        return self.key_as(Key[Mapping[str, object]])

    def key_as(self, key_type: type[Value]) -> Value:
        """Return the newest key, decoded as this type. Only the owner may read it."""
        if key_type not in self._keys:
            self.require_owner()
            self._keys[key_type] = read_sealed(self.key_folders[-1] / "key.json", key_type)
        return cast(Value, self._keys[key_type])

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """The diagnostics from when its inputs were last read."""
        self.require_owner()
        path = self.key_folders[-1].parent / DIAGNOSTICS
        return read_sealed(path, list[Diagnostic]) if path.exists() else []

    def earlier_keys(self, key_type: type[Value]) -> list[Value]:
        """Return the replaced keys, oldest first. A lost one is skipped, and `check` names it."""
        paths = (folder / "key.json" for folder in self.key_folders[:-1])
        return [read_sealed(path, key_type) for path in paths if path.exists()]

    @property
    def doubled(self) -> int:
        """How many items have a second judge."""
        return sum(len(judges) > 1 for judges in self.assignments.values())

    @property
    def seed(self) -> int:
        return self.key.seed

    @property
    def is_owned(self) -> bool:
        """Whether this user can read the key."""
        return any(os.access(folder, os.R_OK | os.X_OK) for folder in self.key_folders)

    def require_owner(self) -> None:
        """Raise an error unless the key is present and this user can read it."""
        if self.packet_for:
            raise SessionError(
                "this is a judge's packet, which holds no key.",
                path=self.path,
                remedy="Send it to the session's owner, who takes it in with `adjudica merge`.",
            )
        if not self.key_folders[-1].is_dir():
            raise missing_key_error(self.key_folders[-1])
        if not self.is_owned:
            raise SessionError(
                "only the session's owner may do this, and its key is not readable by you.",
                path=self.path,
                remedy="Judges use `adjudica judge`. Ask the owner for anything else.",
            )

    def judge_named(self, name: str, or_machine: bool = False) -> str:
        """Return a judge's name as the session spells it, or raise SessionError."""
        for judge in [*self.judges, *self.machines] if or_machine else self.judges:
            if judge.casefold() == name.strip().casefold():
                return judge
        raise SessionError(
            f"{name!r} is a model, whose verdicts come in by `adjudica import`."
            if name.strip().casefold() in map(str.casefold, self.machines)
            else f"{name!r} is not a judge of this session.",
            remedy=f"Its judges are {listing(self.judges)}.",
        )

    def group_named(self, name: str) -> str:
        """Return a group's name as the session spells it, or raise SessionError."""
        for group in self.groups:
            if name.strip().casefold() in [group.casefold(), *group.casefold().split("/")]:
                return group
        raise SessionError(
            f"This session has no {self.kind.group_noun} {name!r}.",
            remedy=f"It has {listing(self.groups, 30)}.",
        )

    def items_of(self, judge: str) -> list[Item]:
        """Return a judge's items in judging order.

        A model has all but the repeats, and the rest of its own draw.
        """
        if judge in self.machines:
            repeats = self.key.repeats
            shared = (item for item in self.items.values() if item.id not in repeats)
            return [*shared, *(self.all_items[name] for name in self.model_items.get(judge, ()))]
        return [item for item in self.items.values() if judge in self.assignments[item.id]]

    def _list_batches(self) -> list[Path]:
        folder = self.path / "batches"
        batches = sorted(path for path in folder.glob("[0-9]*") if path.name.isdecimal())
        expected = [folder / f"{number + 1:04}" for number in range(len(batches) or 1)]
        for batch in expected:
            if batch not in batches:
                raise StorageError("is missing.", path=batch, remedy="Restore it from any copy.")
        return batches

    def _read_batch_files(self, name: str, shape: type[Value]) -> Iterator[Value]:
        """Read a file of each batch. Items and team are required, so that a loss is noticed."""
        for batch in self.batches:
            path = batch / f"{name}.json"
            if name in ("items", "team") or path.exists():
                yield read_sealed(path, shape)


def session_path(name: str | Path) -> Path:
    """Return a session's path.

    A bare name is under sessions/, unless only the current folder has such a session.
    """
    path = Path(name).expanduser()
    bare = isinstance(name, str) and name == path.name and name != ".."
    if not bare or (os.path.exists(path / MANIFEST) and not os.path.exists(HOME / name)):  # noqa: PTH110
        return path
    return HOME / name


def parse_session_reference(reference: Path) -> tuple[Path, str] | None:
    """Return the session and any coder that SESSION or SESSION:CODER names. A file comes first."""
    if os.path.exists(reference):  # noqa: PTH110
        return (reference, "") if os.path.exists(reference / MANIFEST) else None  # noqa: PTH110
    for name, coder in (str(reference), ""), str(reference).rpartition(":")[::2]:
        if name and os.path.exists((path := session_path(name)) / MANIFEST):  # noqa: PTH110
            return path, coder
    return None


def session_name(path: Path) -> str:
    """Return the shortest name that `session_path` turns into this path."""
    name = path.name if path.parent == HOME else str(path)
    return name if session_path(name) == path else f"./{name}"


def suggest_session_name() -> str:
    """Return a name that no session has yet."""
    names = (f"pilot{number if number > 1 else ''}" for number in count(1))
    return next(name for name in names if not session_path(name).exists())


def stored_sessions(home: Path = HOME) -> list[Path]:
    """Return the paths of the sessions in a folder."""
    return sorted(manifest.parent for manifest in home.glob(f"[!.]*/{MANIFEST}"))


def _read_manifest(path: Path, kinds: Kinds) -> Manifest:
    if os.access(path, os.F_OK) and path.is_dir() and not os.access(path, os.R_OK | os.X_OK):
        raise SessionError(
            "this session belongs to another user.",
            path=path,
            remedy="Ask its owner for a packet, or for a session made with --group.",
        )
    if not os.access(path / MANIFEST, os.F_OK):
        others = listing(other.name for other in stored_sessions(path.parent))
        raise SessionError(
            "there is no session here.",
            path=path,
            remedy=f"Sessions beside it: {others}." if others else "Make one with `adjudica new`.",
        )
    try:
        written = json.loads(read_bytes(path / MANIFEST))
        version = convert(written, _FormatVersion)
        if version.format <= FORMAT and version.kind in kinds:
            return convert(written, Manifest)
    except ValueError:
        remedy = "Restore it from any copy."
        raise StorageError("is damaged.", path=path / MANIFEST, remedy=remedy) from None
    raise SessionError(
        f"a newer Adjudica wrote this session (format {version.format}; "
        f"this version reads up to {FORMAT}).",
        path=path,
        remedy="Upgrade Adjudica. The session has not been changed.",
    )


def _had_key(batch: Path) -> bool:
    """Infer whether an old batch had a key. Only a team change has none, and it adds no item."""
    first = batch.name == "0001"
    return first or (batch / "key").is_dir() or bool(read_sealed(batch / "items.json", list[Any]))


def missing_key_error(folder: Path) -> StorageError:
    return StorageError(
        "is missing. It says whose each item is, and no other batch's key stands in for it.",
        path=folder,
        remedy="Restore it from a copy of the session. Only the session's owner can copy it.",
    )
