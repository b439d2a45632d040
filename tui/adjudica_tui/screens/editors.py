"""The screens on which a curator changes spans, or events."""

from collections.abc import Callable, Mapping, Sequence

from adjudica.session.author import Revision
from adjudica.session.records import Answer, Item
from adjudica.tasks.curation.draft import CurationDraft, GoldEventDraft
from adjudica.tasks.curation.event_kind import EventCuration
from adjudica.tasks.curation.kind import Site
from adjudica_tui.screens.coding.gold import GoldEventScreen
from adjudica_tui.screens.editing.curation import DocumentEditor, SiteEditor
from adjudica_tui.screens.editing.editor import EditorScreen


def site_editor(
    draft: CurationDraft,
    site: Item[Site],
    documents: Mapping[str, str],
    decide: Callable[[Answer, Sequence[Revision]], object],
) -> EditorScreen:
    if isinstance(draft.kind, EventCuration):
        return GoldEventScreen(GoldEventDraft(draft, site.doc_id, site), decide)
    return SiteEditor(draft, site, documents.get(site.doc_id), decide)


def gold_editor(
    draft: CurationDraft,
    documents: Mapping[str, str],
    doc_id: str,
    closed: Callable[[str], object],
    site: Item[Site] | None,
) -> EditorScreen:
    if isinstance(draft.kind, EventCuration):
        return GoldEventScreen(GoldEventDraft(draft, doc_id, None), None, closed)
    return DocumentEditor(draft, documents, doc_id, closed, site)
