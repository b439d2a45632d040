"""What a span session keeps from its judges: every pair, and whose its spans are."""

from collections.abc import Mapping, Sequence

from adjudica.compare.pairs import Pairing, SpanSettings
from adjudica.session.folder import Key


class SpanKey(Key[SpanSettings], frozen=True, kw_only=True):
    """What a session of span pairs keeps from its judges: every pair, and whose its spans are."""

    pairing: Pairing
    sampled: Sequence[int]
    """The passages whose pairs are judged."""
    items: Sequence[str]
    questions: Sequence[int]
    """The number of each item's question."""
    heads: Mapping[str, Sequence[str]]
    """On each basis, two for each item: the heads of A, then those of B."""
