"""Extending a curation session with corrected files, further documents or another annotator.

The sites are found afresh. One whose versions are as before, on the same words, keeps its id and
the order of its versions, and so its decisions. The others are withdrawn.
"""

import dataclasses
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import TypeVar, cast

from msgspec.structs import replace

from adjudica.base.diagnostics import Diagnostic
from adjudica.base.errors import InputError, listing
from adjudica.base.hashes import Input, item_id
from adjudica.base.progress import Progress, silent
from adjudica.compare.corpus import EventSources, SpanSources, parses_of
from adjudica.io.ontology import AUTO
from adjudica.io.options import DOCUMENTS, ReadOptions
from adjudica.io.sources import Source
from adjudica.io.spans.reading import SpanCorpus, SpanInputs, load_spans
from adjudica.io.teams import KnownNames
from adjudica.model.parse import Parse
from adjudica.session.create import CreatedSession, extend_session
from adjudica.session.editions import next_edition
from adjudica.session.folder import Session
from adjudica.session.study import load_study
from adjudica.tasks.curation.build.changes import extension_summary
from adjudica.tasks.curation.build.create import (
    Curation,
    curate_events,
    curate_spans,
    plan_input_copies,
    with_reading,
)
from adjudica.tasks.curation.build.events import EventsToCurate, align_events, is_inferred
from adjudica.tasks.curation.event_kind import EventCuration, event_of
from adjudica.tasks.curation.export import copied_inputs
from adjudica.tasks.curation.key import (
    CurationKey,
    EventCurationKey,
    InputCopies,
    LaterInputs,
    curation_key,
)
from adjudica.tasks.curation.kind import CurationKind, Site, Version, carry_version
from adjudica.text.edits import TextEdit, WordsChanged

_Key = TypeVar("_Key", bound=CurationKey)


def check_annotator_names(session: Session, names: Iterable[str]) -> None:
    """Refuse a name that is an annotator's but for its case, which would count them twice."""
    known = curation_key(session).marked
    spellings = {name.casefold(): name for name in known}
    for name in names:
        if name not in known and (spelled := spellings.get(name.casefold())):
            remedy = f"Write {spelled} for that annotator, or name a new one otherwise."
            raise InputError(f"The session has {spelled!r}, and no {name!r}.", remedy=remedy)


def reading_options(session: Session, given: ReadOptions, annotators: Iterable[str]) -> ReadOptions:
    """Return the options for these annotators' inputs: the session's, unless others are given."""
    key, kind = curation_key(session), session.kind
    stored, owners = key.newest_settings, {"", DOCUMENTS, *annotators}
    every = [key.settings, *(later.settings for later in key.later)]

    def owned(name: str) -> dict[str, str]:
        values = (entry for settings in every for entry in getattr(settings, name).items())
        return {at: value for at, value in values if at.rpartition(":")[0] in owners}

    ontology = given.ontology
    if isinstance(kind, EventCuration):
        ontology = AUTO if is_inferred(kind.scheme.ontology) else kind.scheme.ontology
    each = {name: at for settings in every for name, at in settings.each.items() if name in owners}
    given.log.used_sheets.update(stored.sheets)  # The new inputs may be no workbooks.
    return dataclasses.replace(
        given,
        documents=given.documents or _documents_at_source(key),
        columns={**owned("columns"), **given.columns},
        roles={**owned("roles"), **given.roles},
        each={**each, **given.each},
        encoding=given.encoding or stored.encoding,
        sheets=given.sheets or stored.sheets,
        missing=stored.missing if given.missing is None else given.missing,
        labels=stored.labels,
        layer=stored.layer,
        feature=stored.feature,
        unmarked=given.unmarked or stored.unmarked,
        duplicates=given.duplicates or stored.duplicates,
        ontology=ontology,
        known=KnownNames(frozenset(key.marked), frozenset(d.id for d in key.documents)),
    )


def _documents_at_source(key: CurationKey) -> Path | None:
    """Return the texts that were last given with --documents, if they are still there."""
    paths = [Path(entry.path) for entry in key.inputs if entry.name == DOCUMENTS]
    return paths[-1] if paths and paths[-1].is_absolute() and paths[-1].exists() else None


def extend_span_curation(
    session: Session, sources: SpanSources, progress: Progress = silent
) -> CreatedSession:
    """Put annotators' later documents in the place of their earlier ones, or beside them."""
    key, kind = curation_key(session), cast(CurationKind, session.kind)
    first, *later = copied = copied_inputs(session, key, sources.options.log)
    last = copied[-1].options
    options = dataclasses.replace(
        sources.options,
        documents=sources.options.documents or last.documents,
        legacy_inputs=last.legacy_inputs,
        unmarked=sources.options.unmarked or last.unmarked,
    )
    sources = dataclasses.replace(sources, options=options)
    corpus = load_spans(*first, progress, later=[*later, SpanInputs(sources.by_name, options)])
    corpus, heard = _without_copy_paths(session, corpus)
    copies, files = plan_input_copies(sources, corpus)
    parses = _parses(key, sources, corpus, progress)
    key = _with_inputs(session, key, sources.inputs(), copies, options)
    curation = curate_spans(key, corpus, parses, options, kind.scheme, progress)
    made = _extend(session, curation, options, files)
    # The session keeps what was said of its copies, and the lead heard it when they came.
    options.log.diagnostics[:] = [said for said in options.log.diagnostics if said not in heard]
    return made


def _without_copy_paths(
    session: Session, corpus: SpanCorpus
) -> tuple[SpanCorpus, list[Diagnostic]]:
    """Name the session's copies as the lead's files. Return too the diagnostics that name any."""
    folder = re.compile(
        re.escape(str(session.batches[0].parent)) + r"[/\\]\d+[/\\]key[/\\]inputs[/\\]\d+[/\\]"
    )
    named = [replace(said, message=folder.sub("", said.message)) for said in corpus.diagnostics]
    of_copies = [said for said in named if said not in corpus.diagnostics]
    return dataclasses.replace(corpus, diagnostics=named), of_copies


def _parses(
    key: CurationKey, sources: SpanSources, corpus: SpanCorpus, progress: Progress
) -> Mapping[str, Parse]:
    """Return the documents' tokens. Any parser, which may be the session's, does new texts only."""
    if not (sources.parser or key.settings.model or any(i.name == "parses" for i in key.inputs)):
        return corpus.parses
    kept = {d.id: d.parse for d in key.documents if d.text == corpus.texts.get(d.id) and d.parse}
    texts = {name: text for name, text in corpus.texts.items() if name not in kept}
    if not sources.parser and key.settings.model:
        sources = dataclasses.replace(sources, model=key.settings.model.rpartition(" (")[0])
    parsed = parses_of(sources, corpus, texts, progress)[0] if texts and sources.parser else {}
    return {**corpus.parses, **kept, **parsed}


def extend_event_curation(
    session: Session, sources: EventSources, progress: Progress = silent
) -> CreatedSession:
    """Put annotators' later documents in the place of their earlier ones, or beside them."""
    key, kind = session.key_as(EventCurationKey), cast(EventCuration, session.kind)
    events = {
        who: {name: [*map(event_of, placed)] for name, placed in marked.items()}
        for who, marked in key.marked.items()
    }
    documents = replace(key.corpus, documents=key.documents)
    earlier = EventsToCurate(documents, kind.coding, events, (), ())
    aligned = align_events(sources.load(progress), sources.options, earlier, key.legacy_rules)
    key = _with_inputs(session, key, sources.inputs(), key.copies, sources.options)
    return _extend(session, curate_events(key, aligned, kind.scheme, progress), sources.options, {})


def _with_inputs(
    session: Session, key: _Key, inputs: Sequence[Input], copies: InputCopies, options: ReadOptions
) -> _Key:
    later = LaterInputs(len(session.batches) + 1, copies, with_reading(key.settings, options))
    earlier = [entry for entry in key.inputs if entry not in inputs]
    return replace(key, inputs=[*earlier, *inputs], later=[*key.later, later])


def _extend(
    session: Session, curation: Curation, options: ReadOptions, files: Mapping[str, Source]
) -> CreatedSession:
    before, old = load_study(session), curation_key(session)
    texts = {document.id: document.text for document in curation.key.documents}
    if lost := [document.id for document in old.documents if document.id not in texts]:
        raise InputError(
            f"Read with these inputs, the session would lose the documents {listing(lost, 5)}.",
            remedy="Leave out the files that empty them, or give --unmarked empty.",
        )
    edits = {
        d.id: TextEdit.between(d.text, texts[d.id]) for d in old.documents if d.text != texts[d.id]
    }
    curation = _with_earlier_ids(session, curation, edits)
    items = {item.id: item for item in curation.items}
    whole = curation.batch(options, files)
    batch = dataclasses.replace(
        whole,
        documents={
            name: t for name, t in whole.documents.items() if t != session.documents.get(name)
        },
        withdrawn=session.items.keys() - items.keys(),
        editions=[next_edition(session.editions, edits)],
        reference=curation.kind.scheme,
    )
    moved = [item for item in items.values() if item != session.items.get(item.id, item)]
    after = load_study(extend_session(session, batch, moved))
    return CreatedSession(after.session, extension_summary(before, after, curation, edits))


def _with_earlier_ids(
    session: Session, curation: Curation, edits: Mapping[str, TextEdit]
) -> Curation:
    """Give each site that the session has had its id and order of versions, and others new ids."""
    known: dict[tuple[str, frozenset[Version]], tuple[str, tuple[Version, ...]]] = {}
    withdrawn = ((was.item, was.edition) for was in session.withdrawn.values())
    for item, edition in (*withdrawn, *((i, session.edition) for i in session.items.values())):
        since = session.edits_since(edition, item.doc_id)
        since += [edits[item.doc_id]] if item.doc_id in edits else []
        with suppress(WordsChanged):
            versions = tuple(carry_version(v, since) for v in cast(Site, item.content).versions)
            known[item.doc_id, frozenset(versions)] = item.id, versions
    items, owners = [], {}
    for site in curation.items:
        # A new site may stand at the offsets from which an earlier one's id was made.
        unknown = item_id(session.seed, site.id, len(session.batches)), site.content.versions
        name, versions = known.get((site.doc_id, frozenset(site.content.versions)), unknown)
        holders = dict(zip(site.content.versions, curation.key.owners[site.id], strict=True))
        owners[name] = [holders[version] for version in versions]
        content = replace(site.content, versions=versions)
        items.append(replace(site, id=name, order=(*site.order[:-1], name), content=content))
    return curation._replace(items=items, key=replace(curation.key, owners=owners))
