"""The view of each kind of task. No other module that the screens share names a task."""

from adjudica.session.kind import Kind
from adjudica.tasks.actors.kind import ActorKind
from adjudica.tasks.coding.kind import CodingKind
from adjudica.tasks.curation.event_kind import EventCuration
from adjudica.tasks.curation.kind import CurationKind
from adjudica.tasks.events.kind import EventKind, RoleEventKind, TripleKind
from adjudica.tasks.spans.kind import SpanPairKind
from adjudica_tui.views.view import View


def view_of(kind: Kind) -> View:
    """Return a task's view. It is imported here, so that no judge waits for another task's."""
    match kind:
        case TripleKind():
            from adjudica_tui.views.triples import TripleView

            return TripleView(kind)
        case RoleEventKind():
            from adjudica_tui.views.roles import RoleView

            return RoleView(kind)
        case EventKind():
            from adjudica_tui.views.events import EventView

            return EventView(kind)
        case SpanPairKind():
            from adjudica_tui.views.spans import SpanView

            return SpanView()
        case ActorKind():
            from adjudica_tui.views.actors import ActorView

            return ActorView(kind)
        case CurationKind():
            from adjudica_tui.views.sites import EventSiteView, SiteView

            return EventSiteView(kind) if isinstance(kind, EventCuration) else SiteView(kind)
        case CodingKind():
            from adjudica_tui.views.coding import CodingView

            return CodingView()
    raise NotImplementedError(kind.name)
