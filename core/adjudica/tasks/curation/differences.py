"""Where in the text the versions of a site differ."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import pairwise

from adjudica.model.link import Link
from adjudica.model.span import Range, Span
from adjudica.tasks.curation.kind import Version
from adjudica.tasks.curation.structure import spans_of


def contested_ranges(versions: Sequence[Version]) -> list[Range]:
    """Return the stretches of which the versions say different things.

    An empty version is left aside, as it differs everywhere. So is what differs only through a
    neighbour, such as the rest of a span that one version ends sooner.
    """
    claims = [[*_claims(version)] for version in versions if version]
    cuts = sorted({edge for own in claims for span, _ in own for r in span.ranges for edge in r})
    contested: list[Range] = []
    for start, end in pairwise(cuts):
        said = {
            frozenset(what for span, what in own if any(a <= start < b for a, b in span.ranges))
            for own in claims
        }
        if len(said) > 1:
            touches = contested and contested[-1][1] == start
            contested.append((contested.pop()[0] if touches else start, end))
    return contested


def _claims(version: Version) -> Iterator[tuple[Span, Hashable]]:
    """Yield each span of a version with each thing that the version says of it."""
    for member in version:
        if not isinstance(member, Link):
            yield member, (member.label, member.attributes)
            continue
        yield member.spans[0], (member.kind, member.label, member.attributes)
        for role, target, feature in member.ends:
            span = spans_of(target)[0]
            yield span, (span.label, span.attributes)
            yield span, (role, feature, member.kind)
