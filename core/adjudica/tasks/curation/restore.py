"""Attributes and links for the gold of a session whose sites had bare spans, as in format 2.

Each comes from the annotator whose version the curator took there. Where the curator took nobody's
or several annotators', it comes from the one who was upheld most.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from adjudica.base.text import plural
from adjudica.model.corpus import Corpus
from adjudica.model.link import Annotation, links_among, spans_among
from adjudica.model.span import Span
from adjudica.tasks.curation.gold import GoldEntry
from adjudica.tasks.curation.key import CurationKey
from adjudica.tasks.curation.kind import Version
from adjudica.tasks.curation.scores import GoldCorpus, attach_links
from adjudica.tasks.curation.structure import (
    annotations_in,
    closest,
    group_rival_links,
    has_structure,
)


def restore_structure(
    key: CurationKey, corpus: GoldCorpus, inputs: Corpus
) -> tuple[CurationKey, GoldCorpus, list[str]]:
    """Return the key and the gold with the attributes and links of the inputs, and any notice."""
    texts = {document.id: document.text for document in key.documents}
    marked = {
        who: {name: annotations_in(d) for name, d in by_name.items() if d.text == texts.get(name)}
        for who, by_name in inputs.annotated.items()
    }
    upheld = _upheld_sites(key, corpus)
    overall = Counter(who for sites in upheld.values() for _, names in sites for who in names)
    gold, cut, unchecked = dict(corpus.gold), dict(corpus.cut), 0
    for name, entries in corpus.gold.items():
        work = {who: by_name[name] for who, by_name in marked.items() if name in by_name}
        if any(map(has_structure, work.values())):
            choice = _Choice(work, corpus.annotations(name), upheld[name], overall)
            spans = [restored for entry in entries for restored in choice.with_attributes(entry)]
            gold[name], cut[name] = attach_links([*spans, *choice.links()], choice.unanimous)
            unchecked += choice.unchecked
    notice = (
        "This session compared bare spans. Attributes and links are those of the version taken. "
        f"At {plural(unchecked, 'place')} the annotators differ in them and no decision says whose "
        "to take, so they are those of the annotator upheld most in that document. A new session "
        "has sites for them."
    )
    return (
        replace(key, marked=marked),
        corpus._replace(gold=gold, cut=cut),
        [notice] * (unchecked > 0),
    )


_UpheldSite = tuple[set[Annotation], Sequence[str]]
"""The spans of all versions at a site, and the annotators of the one that the gold has."""


def _upheld_sites(key: CurationKey, corpus: GoldCorpus) -> Mapping[str, list[_UpheldSite]]:
    sites = defaultdict(list)
    for item, version in corpus.chosen:
        owners = dict(zip(item.content.versions, key.owners[item.id], strict=True))
        sites[item.doc_id].append(({*item.content.annotations}, owners.get(version, ())))
    return sites


class _Choice:
    """Chooses whose attributes and links the gold of one document gets."""

    def __init__(
        self,
        work: Mapping[str, Version],
        gold: Version,
        sites: Sequence[_UpheldSite],
        overall: Counter[str],
    ) -> None:
        self._work = {who: {*annotations} for who, annotations in work.items()}
        self._upheld = {span: names for spans, names in sites for span in spans}
        here = Counter(who for _, names in sites for who in names)
        self._ranked = sorted(work, key=lambda who: (-here[who], -overall[who], who))
        self._spans: dict[Annotation, dict[str, Version]] = defaultdict(dict)
        for who, annotations in work.items():
            for span in spans_among(annotations):
                self._spans[span.bare][who] = (*self._spans[span.bare].get(who, ()), span)
        self._gold = {*gold}
        self._replaced = self._spans.keys() - self._gold
        self.unanimous = set.intersection(*self._work.values())
        self.unchecked = 0
        """How many choices no decision settled."""

    def with_attributes(self, entry: GoldEntry) -> list[GoldEntry]:
        """Return a gold span with its attributes. An edited one has those of what it replaced."""
        [span] = spans_among([entry.annotation])
        source = span if span in self._spans else closest(span, self._replaced)
        if not isinstance(source, Span):
            return [entry]
        versions = self._spans[source]
        return [
            entry._replace(annotation=replace(span, attributes=given.attributes))
            for given in self._leading(versions, [source])[0]
        ]

    def links(self) -> Iterable[GoldEntry]:
        """Yield the links to attach. One that lost a span gives way to a rival that lost none."""

        def is_whole(version: Version) -> bool:
            spans = (span.bare for link in links_among(version) for span in link.spans)
            return all(span in self._gold or closest(span, self._gold) for span in spans)

        for rivals in group_rival_links({*links_among(set().union(*self._work.values()))}):
            versions: dict[str, Version] = {
                who: tuple(link for link in rivals if link in own)
                for who, own in self._work.items()
            }
            leading = self._leading(versions, {s.bare for link in rivals for s in link.spans})
            yield from (
                GoldEntry(link, "site") for link in next(filter(is_whole, leading), leading[0])
            )

    def _leading(self, versions: Mapping[str, Version], spans: Iterable[Span]) -> list[Version]:
        """Return the versions of those upheld at most of these spans, the best ranked first."""
        votes = Counter(who for span in spans for who in self._upheld.get(span, ()))
        most = max(votes[who] for who in versions)
        leading = [versions[who] for who in self._ranked if who in versions and votes[who] == most]
        self.unchecked += len({*leading}) > 1
        return leading
