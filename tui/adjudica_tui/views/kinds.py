"""The view of each kind of task."""

from adjudica.session.kind import Kind
from adjudica.tasks.actors.kind import ActorKind
from adjudica.tasks.curation.event_kind import EventCuration
from adjudica.tasks.curation.kind import CurationKind
from adjudica.tasks.events.kind import EventKind, RoleEventKind
from adjudica_tui.views.actors import ActorView
from adjudica_tui.views.events import EventView
from adjudica_tui.views.roles import RoleView
from adjudica_tui.views.sites import EventSiteView, SiteView
from adjudica_tui.views.spans import SpanView
from adjudica_tui.views.view import View


def view_of(kind: Kind) -> View:
    if isinstance(kind, CurationKind):
        return EventSiteView(kind) if isinstance(kind, EventCuration) else SiteView(kind)
    if isinstance(kind, RoleEventKind):
        return RoleView(kind)
    if isinstance(kind, EventKind):
        return EventView(kind)
    return ActorView(kind) if isinstance(kind, ActorKind) else SpanView()
