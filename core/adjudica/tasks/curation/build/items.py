"""Sites as a curator sees them: in their sentence, with no sign of whose version is which."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence

from msgspec import to_builtins
from msgspec.structs import astuple, replace

from adjudica.base.keyed import item_id, keyed
from adjudica.formats.spans.given_tokens import with_sentences
from adjudica.language.sentences import sentence_starts, sentences_around
from adjudica.model.document import Document
from adjudica.session.items import Item
from adjudica.tasks.curation.build.sites import Versions
from adjudica.tasks.curation.kind import Site

GROUP = "sites"
REACH = 240
"""Characters shown on either side of a site. Tag files often have no sentence breaks."""
BLOCK = 100
"""Sites that go to one curator together. A longer document is shared out."""


def site_items(
    document: Document, sites: Sequence[Versions], seed: int, shape: type[Site] = Site
) -> Iterator[tuple[Item[Site], list[Sequence[str]]]]:
    """Each with the annotators of its versions."""
    if not sites:
        return
    text, place = document.text, keyed(seed, "document", document.id)
    starts = sentence_starts(replace(document, parse=with_sentences(document.parse, text)))
    for number, owners in enumerate(sites):
        first, last = Site(0, tuple(owners), before="", after="").extent
        start, end = sentences_around(starts, len(text), first, last)
        start, end = (
            max(start, _word_edge(text, first - REACH)),
            min(end, _word_edge(text, last + REACH)),
        )
        earlier = starts[max(bisect_right(starts, start - 1) - 1, 0)]
        later = sentences_around(starts, len(text), end, end + 1)[1]
        spans = sorted({span for version in owners for span in version})
        name = item_id(seed, document.id, [to_builtins(astuple(span)) for span in spans])
        versions = sorted(owners, key=lambda v: keyed(seed, "version", name, to_builtins(v)))
        site = shape(
            start,
            tuple(versions),
            before=text[max(earlier, _word_edge(text, start - REACH)) : start].strip(),
            after=text[end : min(later, _word_edge(text, end + REACH))].strip(),
        )
        block, shown = f"{place}-{number // BLOCK}", text[start:end].rstrip()
        item = Item(name, GROUP, block, (place, first, name), document.id, shown, site)
        yield item, [owners[version] for version in versions]


def _word_edge(text: str, at: int) -> int:
    """The start of the next word, if one is near."""
    at = max(0, min(at, len(text)))
    return (text.find(" ", at, at + 30) + 1 or at) if at else 0
