"""Agreement on tokens, attributes and links, pooled over every two annotators of a document.

Each is counted from who has what, so a crowd costs no more than its annotations.
"""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Mapping, Sequence
from math import comb

import numpy as np
from msgspec import Struct

from adjudica.compare.corpus import TokenisedCorpus
from adjudica.compare.differences import attribute_values
from adjudica.compare.pairs import DocumentMentions
from adjudica.compare.units import interval_unit, sentence_finder
from adjudica.io.common.writing import tokenize_document
from adjudica.model.corpus import Corpus
from adjudica.model.document import Document
from adjudica.model.estimate import Estimate
from adjudica.model.link import Annotation, Link, split_chains
from adjudica.model.span import Attributes
from adjudica.stats.agreement import clustered_kappa
from adjudica.stats.intervals import Ints
from adjudica.stats.jackknife import share
from adjudica.stats.prf import PRF, prf

_NOT_SHARED = "no span or link that two annotators have has this attribute"


class StructureAgreement(Struct, frozen=True):
    """What F1 on spans leaves unsaid. The fields are the JSON's."""

    token_kappa: Estimate
    attributes: Mapping[str, Estimate]
    links: PRF


def structure_agreement(corpus: TokenisedCorpus) -> StructureAgreement:
    """Measure agreement on the documents that two annotators or more have."""
    annotations, doc_ids = corpus.annotations, list(corpus.markups)
    markups = list(corpus.markups.values())
    if corpus.settings.tokens == "offsets":
        markups = [_on_words(annotations, doc_id) for doc_id in doc_ids]
    return StructureAgreement(
        token_kappa(markups),
        attribute_agreement(annotations, doc_ids),
        link_agreement(annotations, doc_ids),
    )


def _on_words(corpus: Corpus, doc_id: str) -> DocumentMentions:
    """With no parser, tokens are the files' own, or else words and marks."""
    document = corpus.documents[doc_id]
    spans = {name: own[doc_id] for name, own in corpus.spans.items() if doc_id in own}
    return DocumentMentions(
        Document(doc_id, document.text, tokenize_document(document)), spans, False
    )


def token_kappa(markups: Sequence[DocumentMentions]) -> Estimate:
    """Return kappa on the labels that cover each token: Cohen's for two, or else Fleiss'."""
    annotators = {name for markup in markups for name in markup.mentions}
    return clustered_kappa(token_ratings(markups), is_cohen=len(annotators) == 2)


def token_ratings(markups: Sequence[DocumentMentions]) -> list[Ints]:
    """Return, for each unit, the category that each annotator gives each token."""
    categories: dict[frozenset[str], int] = {frozenset(): 0}
    ratings = []
    for markup in markups:
        table = _token_categories(markup, categories)
        unit_at = _unit_finder(markup.document.text, len(markups))
        units = np.fromiter(map(unit_at, markup.document.parse.starts), np.intp)
        ratings += np.split(table, np.flatnonzero(np.diff(units)) + 1, axis=1)
    return ratings


def _token_categories(markup: DocumentMentions, categories: dict[frozenset[str], int]) -> Ints:
    """Return a row for each annotator, with the number of each token's set of labels."""
    table = np.zeros((len(markup.mentions), len(markup.document.parse.starts)), np.intp)
    for row, mentions in zip(table, markup.mentions.values(), strict=True):
        covering: dict[int, frozenset[str]] = {}
        for tokens, labels in mentions:
            own = frozenset(labels)
            stacked = {token: covering[token] | own for token in covering.keys() & tokens}
            covering |= dict.fromkeys(tokens, own) | stacked
        numbers = [categories.setdefault(c, len(categories)) for c in covering.values()]
        row[list(covering)] = numbers
    return table


def attribute_agreement(corpus: Corpus, doc_ids: Sequence[str]) -> dict[str, Estimate]:
    """Return, for each attribute, how often two annotators give it the same value.

    That is among the spans and links that both have, and to which either gave the attribute.
    """
    counts: dict[str, dict[Hashable, list[int]]] = defaultdict(lambda: defaultdict(lambda: [0, 0]))
    described = [
        doc_id
        for doc_id in doc_ids
        if any(a.attributes for own in _annotations(corpus, doc_id) for a in own)
    ]
    for doc_id in described:
        unit_at = _unit_finder(corpus.texts[doc_id], len(doc_ids))
        given: dict[Annotation, dict[int, Attributes]] = defaultdict(dict)
        for annotator, annotations in enumerate(_annotations(corpus, doc_id)):
            for annotation in annotations:
                own = given[_bare(annotation)]
                own[annotator] = tuple(sorted({*own.get(annotator, ()), *annotation.attributes}))
        for annotation, own in given.items():
            for name in {name for attributes in own.values() for name, _ in attributes}:
                values = Counter(attribute_values(attributes, name) for attributes in own.values())
                row = counts[name][doc_id, unit_at(annotation.extent[0])]
                row[1] += comb(len(own), 2) - comb(values.pop((), 0), 2)
                row[0] += sum(comb(count, 2) for count in values.values())
    tables = {name: np.array([*counts[name].values()]) for name in sorted(counts)}
    return {name: share(t[:, 0], t[:, 1], _NOT_SHARED) for name, t in tables.items()}


def link_agreement(corpus: Corpus, doc_ids: Sequence[str]) -> PRF:
    """Score links, which match if their labels and all their ends do, attributes aside."""
    counts: dict[Hashable, list[int]] = defaultdict(lambda: [0, 0, 0])
    for doc_id in doc_ids:
        links = [own[doc_id].links for own in corpus.annotated.values() if doc_id in own]
        holders: dict[Annotation, list[int]] = defaultdict(list)
        for annotator, own in enumerate(links):
            for link in set(map(_bare, split_chains(own))):
                holders[link].append(annotator)
        unit_at = _unit_finder(corpus.texts[doc_id] if holders else "", len(doc_ids))
        for link, annotators in holders.items():
            row = counts[doc_id, unit_at(link.extent[0])]
            row[0] += comb(len(annotators), 2)
            # Each annotator is predicted against those before, and gold for those after.
            row[1] += sum(annotators)
            row[2] += sum(len(links) - 1 - annotator for annotator in annotators)
    return prf(np.array([*counts.values()], dtype=np.intp))


def _annotations(corpus: Corpus, doc_id: str) -> Iterator[list[Annotation]]:
    for documents in corpus.annotated.values():
        if document := documents.get(doc_id):
            yield [*document.spans, *split_chains(document.links)]


def _bare(annotation: Annotation) -> Annotation:
    if not isinstance(annotation, Link):
        return annotation.bare
    ends = (end._replace(target=_bare(end.target)) for end in annotation.ends)
    return annotation._replace(attributes=()).with_ends(ends)


def _unit_finder(text: str, documents: int) -> Callable[[int], int]:
    """Return a function from an offset to the number of its unit within the document."""
    return sentence_finder(text) if interval_unit(documents) == "sentence" else lambda _: 0
