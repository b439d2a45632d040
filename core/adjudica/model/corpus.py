"""The documents that somebody has finished, with what they marked and what they read for."""

from collections import defaultdict
from collections.abc import Collection, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from adjudica.model.document import Document
from adjudica.model.ontology import Ontology


class CodedCorpus(Struct, frozen=True, omit_defaults=True):
    """Sessions store these fields."""

    documents: Sequence[Document]
    """Those in which nothing was found too. With events, a token of the parse is a sentence."""
    targeted: Mapping[str, tuple[str, ...]] = {}
    """The top-level codes of each document that was not read for all."""
    ontology: Ontology | None = None
    is_whole: bool = False
    """Whether the texts are known to hold every sentence that was read."""
    sentence_base: int | None = None
    """What the documents' file called a first sentence, or None if they came uncut."""


def coverage_of(corpora: Collection[CodedCorpus]) -> CodedCorpus:
    """All of their documents, with no events, each read for whatever any of them was read for."""
    documents, wanted = {}, defaultdict(list)
    for corpus in corpora:
        for each in corpus.documents:
            documents[each.id] = replace(each, events=())
            wanted[each.id].append(corpus.targeted.get(each.id, ()))
    return CodedCorpus(
        list(documents.values()),
        {name: tuple(sorted(set().union(*own))) for name, own in wanted.items() if all(own)},
        next((each.ontology for each in corpora if each.ontology), None),
        bool(corpora) and all(each.is_whole for each in corpora),
        min(
            (each.sentence_base for each in corpora if each.sentence_base is not None), default=None
        ),
    )
