"""Extending a coding session with further documents, or corrected ones."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import cast

from msgspec.structs import replace

from adjudica.base.progress import Progress, silent
from adjudica.base.text import plural
from adjudica.compare.corpus import MODEL
from adjudica.io.options import DOCUMENTS
from adjudica.reports.blocks import Paragraph, Report, Section
from adjudica.session.create import CreatedSession, extend_session
from adjudica.session.editions import next_edition
from adjudica.session.folder import Key, Session
from adjudica.session.ledger import Ledger
from adjudica.session.records import RULING, Item
from adjudica.tasks.coding.build import CodingRequest, read_batch
from adjudica.tasks.coding.key import CodingSettings
from adjudica.tasks.coding.kind import (
    EVERY_CODE,
    CodingAnswer,
    CodingContent,
    CodingKind,
)
from adjudica.text.edits import TextEdit


def extend_coding_session(
    session: Session, request: CodingRequest, progress: Progress = silent
) -> CreatedSession:
    """Deal further documents, and reopen those whose text or codes have changed.

    A reopened document has all that was marked in it on words that it still has.
    """
    key, kind = session.key_as(Key[CodingSettings]), cast(CodingKind, session.kind)
    stored, marked = key.settings, _count_marked(session)
    columns = {f"{DOCUMENTS}:{name}": at for name, at in stored.columns.items()}
    options = dataclasses.replace(
        request.options,
        columns={**columns, **request.options.columns},
        first_sentences=stored.first_sentences,
    )
    earlier = (stored.model or MODEL).partition(" ")[0]
    model = request.model or (None if earlier == MODEL else earlier)
    request = dataclasses.replace(request, options=options, model=model)
    known = {item.doc_id: cast(Item[CodingContent], item) for item in session.items.values()}
    batch = read_batch(request, kind, key.seed, known, progress)
    assert batch.key
    given = cast(Sequence[Item[CodingContent]], batch.items)
    again = [_read_again(known[i.doc_id], i) for i in given if i.doc_id in known]
    reopened = [item for item in again if item != known[item.doc_id]]
    new = [item for item in given if item.doc_id not in known]
    if new or reopened:
        edits = {i.doc_id: TextEdit.between(known[i.doc_id].text, i.text) for i in reopened}
        inputs = [*key.inputs, *(entry for entry in batch.key.inputs if entry not in key.inputs)]
        batch = dataclasses.replace(
            batch,
            items=new,
            key=replace(key, inputs=inputs),
            editions=[next_edition(session.editions, edits)] if edits else [],
        )
        session = extend_session(session, batch, reopened)
    counts = {"kept": len(known) - len(reopened), "reopened": len(reopened), "new": len(new)}
    lost = marked - _count_marked(session)
    return CreatedSession(session, _extension_summary(counts, lost, kind))


def _read_again(old: Item[CodingContent], new: Item[CodingContent]) -> Item[CodingContent]:
    """Return a document that came again, with its new text and with both sets of codes."""
    codes = old.content.codes and new.content.codes
    codes = codes and tuple(dict.fromkeys((*old.content.codes, *codes)))
    content = old.content if old.text == new.text else new.content
    group = old.group if codes else EVERY_CODE
    return replace(old, group=group, text=new.text, content=replace(content, codes=codes))


def _count_marked(session: Session) -> int:
    """Count what the coders have marked, in unfinished documents too."""
    ledger = Ledger(session)
    chains = ((item, who) for item, heads in ledger.heads.items() for who in heads if who != RULING)
    return sum(len(cast(CodingAnswer, ledger.answer(*chain)).annotations) for chain in chains)


def _extension_summary(counts: Mapping[str, int], lost: int, kind: CodingKind) -> Report:
    text = (
        f"Documents: {counts['kept']:,} kept as they were, {counts['reopened']:,} reopened for a "
        f"corrected text or further codes, and {counts['new']:,} new."
    )
    if lost:
        text += f" To mark again, as their words were corrected: {plural(lost, kind.noun)}."
    data = {"documents": counts, "lapsed_annotations": lost}
    return Report("", data, [Section("Read", [Paragraph(text)])])
