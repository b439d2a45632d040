"""Parting one document's spans into those that are agreed and the sites of disagreement."""

from collections import Counter
from collections.abc import Mapping, Sequence

from adjudica.model.span import Span
from adjudica.tasks.curation.key import Accept
from adjudica.tasks.curation.kind import CurationKind, Version

Versions = Mapping[Version, Sequence[str]]
"""What annotators have at one site, each with who has it."""


def find_sites(
    marked: Mapping[str, Sequence[Span]], accept: Accept, kind: CurationKind
) -> tuple[Version, list[Versions]]:
    """`marked` has everyone who finished the document. Sites come in text order."""
    holders = {name: set(spans) for name, spans in marked.items()}
    counts = Counter(span for spans in holders.values() for span in spans)
    agreed = [span for span, count in counts.items() if count == len(marked)]
    sites: list[Versions] = []
    disputed = [span for span, count in counts.items() if count < len(marked)]
    for group in kind.groups(disputed, holders.values()):
        versions: dict[Version, list[str]] = {}
        for name, own in holders.items():
            versions.setdefault(tuple(span for span in group if span in own), []).append(name)
        leading = max(versions, key=lambda version: len(versions[version]))
        if accept == "majority" and 2 * len(versions[leading]) > len(marked):
            agreed += leading
        else:
            sites.append(versions)
    return tuple(sorted(agreed)), sites
