"""The kinds of task, by the name that a session stores."""

from adjudica.actors.kind import Actors
from adjudica.events.kind import Events
from adjudica.session.kind import Kind
from adjudica.spans.kind import Spans

KINDS: dict[str, type[Kind]] = {"events": Events, "spans": Spans, "actors": Actors}
