"""What an actor session keeps from its judges: the events, and what was proposed for them."""

from collections.abc import Mapping, Sequence

from adjudica.io.options import ReadSettings
from adjudica.model.corpus import FinishedDocuments
from adjudica.session.folder import Key

ActorCode = tuple[str, str]
"""An actor and an agent, either of which may be empty."""

GoldRow = Mapping[str, str | int | None]
"""An event in the columns of the gold set, with an item's id or None for each role."""


class ActorKey(Key[ReadSettings], frozen=True, kw_only=True):
    """The key of an actor session."""

    events: Sequence[GoldRow]
    proposals: Mapping[str, ActorCode]
    """The proposed code of each item."""
    read: Mapping[str, FinishedDocuments] = {}
    """The documents that each coder finished, with no events, where that is known."""
