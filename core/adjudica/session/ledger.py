"""A session's journals: their names, and their union, which no order of reading can change.

An answer is a chain of records, each of which supersedes earlier ones. The records that nothing
supersedes are the chain's heads. Heads are in the edition of the ledger's session, and `records`
as they were written.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from fnmatch import fnmatchcase
from operator import attrgetter
from pathlib import Path, PurePath
from typing import cast
from urllib.parse import quote

from msgspec.structs import replace

from adjudica.base.errors import InputError, StorageError
from adjudica.base.limits import NAME_CHARACTERS
from adjudica.session.editions import edits_between
from adjudica.session.folder import Session
from adjudica.session.kind import Kind
from adjudica.session.records import BOOKMARK, Answer, Change, Item, Record, record_shape
from adjudica.store.disk import reading
from adjudica.store.journal import JournalReader, JournalReplaced

IMPORTS = "imports.jsonl"
MERGES = "merges.jsonl"
EXTERNAL_JOURNALS = (IMPORTS, MERGES)
"""The journals that hold decisions made elsewhere."""
SUPERVISORS = "supervisor-*.jsonl"
ALL_JOURNALS = "[!.]*.jsonl"
_FILE_NAME_BYTES = 255


def journal_name(role: str, name: str) -> str:
    """Return the file name of a judge's or supervisor's journal."""
    # Lower case, so that the same person has one journal on any file system.
    return f"{role}-{quote(name.casefold(), safe='')}.jsonl"


def original_of(name: str, originals: Iterable[str]) -> str | None:
    """Return the name of the file that this one is, or is a copy of.

    Sync tools add words of their own before the ending: `a (conflicted copy 2025-01-02).b`,
    `a.sync-conflict-20250102.b`, `a-LAPTOP.b`, `a (1).b`. The longest name that fits wins.
    """

    def fits(original: str) -> bool:
        stem, ending = map(re.escape, (PurePath(original).stem, PurePath(original).suffix))
        return bool(re.fullmatch(rf"(.+ )?{stem}([^a-zA-Z0-9%].*)?{ending}", name))

    return max(filter(fits, originals), key=len, default=None)


def original_journal(name: str, judges: Iterable[str]) -> str:
    """Return a journal's name, given that of any copy. Supervisors are not known by name."""
    return (
        original_of(name, [*EXTERNAL_JOURNALS, *(journal_name("judge", judge) for judge in judges)])
        or name
    )


def is_journal_copy(name: str, judges: Iterable[str]) -> bool:
    """Return whether a file in the journals' folder is named as a sync tool's copy."""
    # No supervisor's own journal has a space, a bracket or, outside an escape, a capital.
    written = re.fullmatch(r"([a-z0-9_.~-]|%[0-9A-F]{2})+", name)
    return not written or original_journal(name, judges) != name


def validate_name(name: str) -> str:
    """Return a person's name without outer spaces, or raise if it cannot name a journal."""
    name = name.strip()
    if not name or not name.isprintable():
        raise InputError(f"{name!r} cannot be a name.", remedy="Use visible characters.")
    if len(name) > NAME_CHARACTERS or len(journal_name("supervisor", name)) > _FILE_NAME_BYTES - 20:
        raise InputError(f"The name {name[:20]!r}… is too long.", remedy="Use a shorter one.")
    return name


def validate_judges(names: Iterable[str]) -> list[str]:
    """Return valid names that differ in more than case, or raise."""
    judges: dict[str, str] = {}
    for name in map(validate_name, names):
        if name.casefold() in judges:
            raise InputError(
                f"The judge {name!r} is named twice.",
                remedy="Give each judge a name that differs in more than letter case.",
            )
        judges[name.casefold()] = name
    if not judges:
        raise InputError("A session needs a judge.", remedy="Name one with --judge NAME.")
    return list(judges.values())


def current_answer(kind: Kind, heads: Sequence[Change]) -> Answer:
    """Return the answer that a chain's heads give together, parts included."""
    if len(heads) == 1 and not heads[0].part:
        return heads[0].answer
    whole = merge_heads(kind, [head for head in heads if not head.part])
    parts = sorted((head for head in heads if head.part), key=attrgetter("part", "id"))
    answer: Answer = kind.merge_parts(whole, [(head.part, head.answer) for head in parts])
    return answer


def merge_heads(kind: Kind, heads: Sequence[Change]) -> Answer:
    """Merge the heads of one part into one answer.

    There are several after a fork, when an item was answered on two copies of a session. If their
    judgments differ there is none until somebody decides again.
    """
    judgments = rival_judgments(kind, heads)
    return replace(
        judgments[0] if len(judgments) == 1 else kind.answer_type(),
        note=" / ".join(sorted({head.answer.note for head in heads} - {""})),
        flagged=any(head.answer.flagged for head in heads),
    )


def rival_judgments(kind: Kind, heads: Sequence[Change]) -> list[Answer]:
    """Return the distinct judgments among some heads, in a fixed order."""
    return sorted({head.answer.judgment for head in heads} - {kind.answer_type()}, key=repr)


def journal_files(session: Session) -> list[Path]:
    """Return the paths of all journals and their copies, in order of name."""
    with reading(session.journals):
        if not session.journals.exists():  # Git and some copying tools keep no empty folder.
            return []
        return sorted(
            path for path in session.journals.iterdir() if fnmatchcase(path.name, ALL_JOURNALS)
        )


class Ledger:
    """The records of the journals whose names fit some patterns, and of any copies of them.

    `loaded` has the caller's open journal, which is in memory already and need not be read again.
    The files in `without` are left out.
    """

    def __init__(
        self,
        session: Session,
        journals: Collection[str] = (ALL_JOURNALS,),
        loaded: Mapping[Path, Sequence[Record]] | None = None,
        without: Collection[Path] = (),
    ) -> None:
        self.session, self._journals, self._loaded = session, journals, loaded or {}
        self._asked: Mapping[str, Sequence[Item]] = {}
        self.ahead: list[Change] = []
        """Records of an edition that the session lacks. They count once it is followed there."""
        self._followed = dict.fromkeys([*self._loaded, *without], False)
        self._readers: dict[Path, JournalReader] = {}
        self._superseded: set[str] = set()
        self._parts: dict[str, Change] = {}
        self._last_answer: tuple[list[Change], Answer] = [], Answer()
        self.records: dict[str, Record] = {}
        self.heads: dict[str, dict[str, list[Change]]] = {}
        """By item, then by judge or RULING: the records that nothing supersedes."""
        self.changed: set[str] = set()
        """Items with new records, for the caller to take and clear."""
        self._reload()

    def refresh(self) -> None:
        """Read the lines that are new. If a journal was replaced, read everything again."""
        shape = record_shape(self.session.kind.answer_type)
        for path in self._paths():
            reader = self._readers.setdefault(path, JournalReader(path))
            try:
                with reading(path):
                    entries = reader.read_new(shape)
            except JournalReplaced:
                self._reload()
                return
            self.add((record for entry in entries for record in entry.documents), path)

    def add(self, records: Iterable[Record], source: Path) -> None:
        """Take in records, ignoring those that another copy has brought already."""
        for record in records:
            if record.session != self.session.id:
                raise StorageError(
                    "this journal belongs to another session.",
                    path=source,
                    remedy="Move it back to the session that it came from.",
                )
            if record.id not in self.records:
                self.records[record.id] = record
                if isinstance(record, Change):
                    self._update_heads(record)

    def follow(self, session: Session) -> None:
        """Go on with a later state of the session, and carry every answer into its edition."""
        is_corrected = session.edition != self.session.edition
        self.session, self._asked = session, {}
        if is_corrected:
            self._clear_heads()
            for record in self.records.values():
                if isinstance(record, Change):
                    self._update_heads(record)

    def carried(self, record: Change, edition: str | None = None) -> Change:
        """Return a record as it reads in a later edition, by default the session's."""
        session, kind = self.session, self.session.kind
        edition = session.edition if edition is None else edition
        item = session.all_items.get(record.item)
        if record.edition == edition or not item or not session.has_edition(record.edition):
            return record
        if not self._asked:
            self._asked = _by_document(session.items.values())
        doc_id = kind.document_of(item, record.answer)
        edits = edits_between(session.editions, doc_id, record.edition, edition)
        answer = kind.carry(record.answer, edits, self._asked.get(doc_id, ()))
        part = record.part
        if part and edits and record.action != BOOKMARK:
            # An empty part must not keep a name that now belongs to other words.
            part = kind.part_name(answer) or f"{part} in {record.edition!r}"
        return replace(record, answer=answer, part=part)

    def heads_in(self, edition: str, item: str) -> dict[str, list[Change]]:
        """Return the heads of an item's chains as they read in an earlier edition."""
        return {
            who: [self.carried(cast(Change, self.records[head.id]), edition) for head in heads]
            for who, heads in self.heads.get(item, {}).items()
        }

    def heads_of(self, item: str, who: str, part: str | None = None) -> list[Change]:
        """Return the heads of a whole answer, or of one part.

        The part "" is all that is in no other.
        """
        heads = self.heads.get(item, {}).get(who, [])
        return heads if part is None else [head for head in heads if head.part == part]

    @property
    def parts(self) -> list[Change]:
        """Everyone's records of parts that nothing supersedes."""
        return [part for name, part in self._parts.items() if name not in self._superseded]

    def answer(self, item: str, who: str) -> Answer:
        """Return someone's answer. The last is kept, as joining hundreds of parts slows a key."""
        # A chain gets a new list whenever its heads change.
        if (heads := self.heads_of(item, who)) is not self._last_answer[0]:
            self._last_answer = heads, current_answer(self.session.kind, heads)
        return self._last_answer[1]

    def decided_by(self, judge: str) -> set[str]:
        """Return the items that a judge has finished."""
        kind = self.session.kind
        return {
            item
            for item, chains in self.heads.items()
            if judge in chains and kind.finished(current_answer(kind, chains[judge]))
        }

    def begun_by(self, judge: str) -> set[str]:
        """Return the items that a judge has decided, or saved some part of the answer to."""
        blank = self.session.kind.answer_type()
        touched = (item for item, chains in self.heads.items() if judge in chains)
        return {item for item in touched if self.answer(item, judge).judgment != blank}

    def _update_heads(self, record: Change) -> None:
        if record.edition != self.session.edition:
            if not self.session.has_edition(record.edition):
                self.ahead.append(record)
                return
            record = self.carried(record)
        self.changed.add(record.item)
        self._superseded.update(record.supersedes)
        if record.part:
            self._parts[record.id] = record
        chains, who = self.heads.setdefault(record.item, {}), record.chain
        candidates = [*chains.get(who, ()), record]
        chains[who] = [head for head in candidates if head.id not in self._superseded]

    def _paths(self) -> list[Path]:
        present = journal_files(self.session)
        for path in {*present} - self._followed.keys():
            original = original_journal(path.name, self.session.judges)
            self._followed[path] = any(fnmatchcase(original, name) for name in self._journals)
        return [path for path in present if self._followed[path]]

    def _clear_heads(self) -> None:
        self.changed.update(self.heads)
        for state in (self._superseded, self._parts, self.heads, self.ahead):
            state.clear()

    def _reload(self) -> None:
        self._clear_heads()
        self._readers.clear()
        self.records.clear()
        for path, records in self._loaded.items():
            self.add(records, path)
        self.refresh()


def _by_document(items: Iterable[Item]) -> Mapping[str, Sequence[Item]]:
    by_document = defaultdict(list)
    for item in items:
        by_document[item.doc_id].append(item)
    return by_document
