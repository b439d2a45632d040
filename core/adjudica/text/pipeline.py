"""Parsing with spaCy. Importing this takes seconds, so it waits until a text is not cached."""

import re
from collections.abc import Iterator, Mapping
from itertools import groupby

import spacy
from spacy.language import Language
from spacy.tokens import Doc, Span

from adjudica.base.errors import InputError
from adjudica.model.parse import Parse, Token
from adjudica.model.span import Range
from adjudica.text.heads import Node, dependency_marks, phrase_lengths

_UNUSED = ["ner", "lemmatizer", "trainable_lemmatizer", "textcat"]
_BATCH = 64
_AFTER_BLANK_LINE = re.compile(r"\n[^\S\n]*\n\s*")


def parse_texts(
    model: str, texts: Mapping[str, str], tokens: Mapping[str, Parse] = {}
) -> Iterator[tuple[str, Parse]]:
    """Yield each document's parse as soon as it is done."""
    nlp = _load_model(model)
    # The head rule knows no other label schemes, such as that of the German models.
    has_heads = "nsubj" in nlp.pipe_labels.get("parser", ())
    for name in (name for name in texts if name in tokens):
        yield name, _parse_tokens(nlp, texts[name], tokens[name], has_heads)
    untokenised = {name: text for name, text in texts.items() if name not in tokens}
    for name, paragraphs in _parse_paragraphs(nlp, untokenised):
        sentences = (
            sentence
            for doc, offset in paragraphs
            for sentence in _tokens_by_sentence(doc, offset, has_heads)
        )
        yield name, Parse.of(sentences, has_heads)


def find_noun_phrases(model: str, texts: Mapping[str, str]) -> Iterator[tuple[str, list[Range]]]:
    """Yield each document's noun phrases. A model with no parser finds none."""
    for name, paragraphs in _parse_paragraphs(_load_model(model), texts):
        ranges = [
            (offset + doc[at].idx, offset + doc[at : at + length].end_char)
            for doc, offset in paragraphs
            for at, length in enumerate(phrase_lengths(_dependency_nodes(doc[:])))
            if length
        ]
        yield name, ranges


def sentence_marks(sentence: Span) -> list[int]:
    """Apply the head rule to one parsed sentence."""
    return dependency_marks(_dependency_nodes(sentence))


def _parse_paragraphs(
    nlp: Language, texts: Mapping[str, str]
) -> Iterator[tuple[str, Iterator[tuple[Doc, int]]]]:
    """Yield each document's name with its parsed paragraphs and their offsets."""
    pieces = (
        (paragraph, (name, offset))
        for name, text in texts.items()
        for offset, paragraph in _split_paragraphs(name, text, nlp.max_length)
    )
    docs = nlp.pipe(pieces, as_tuples=True, batch_size=_BATCH)
    for name, paragraphs in groupby(docs, key=lambda pair: pair[1][0]):
        yield name, ((doc, offset) for doc, (_, offset) in paragraphs)


def _parse_tokens(nlp: Language, text: str, tokens: Parse, has_heads: bool) -> Parse:
    """Parse a text on its own tokens. The model may split their sentences, but joins none."""
    places = groupby(range(len(tokens.starts)), key=tokens.sentences.__getitem__)
    rows = [
        [(tokens.starts[place], tokens.ends[place]) for place in positions]
        for _, positions in places
    ]
    docs = (Doc(nlp.vocab, [text[start:end] for start, end in row]) for row in rows)
    sentences = []
    for row, doc in zip(rows, nlp.pipe(docs, batch_size=_BATCH), strict=True):
        for sentence in doc.sents:
            marks = sentence_marks(sentence) if has_heads else [0] * len(sentence)
            ranges = row[sentence.start : sentence.end]
            sentences.append(
                [Token(*part, flags) for part, flags in zip(ranges, marks, strict=True)]
            )
    return Parse.of(sentences, has_heads)


def _dependency_nodes(sentence: Span) -> list[Node]:
    nodes = []
    for token in sentence:
        relation = "punct" if token.is_space else token.dep_.partition(":")[0]
        parent = None if token.head == token else token.head.i - sentence.start
        nodes.append(Node(token.pos_, relation, parent))
    return nodes


def _load_model(model: str) -> Language:
    try:
        nlp = spacy.load(model, exclude=_UNUSED)
    except (OSError, ImportError, ValueError, AttributeError, TypeError) as error:
        raise InputError(
            f"spaCy cannot load the model {model!r}: {str(error).strip().partition(chr(10))[0]}",
            remedy="Name a model such as en_core_web_sm, or a language alone, as in blank:en.",
        ) from None
    if not {"parser", "senter", "sentencizer"} & set(nlp.pipe_names):
        nlp.add_pipe("sentencizer")
    return nlp


def _split_paragraphs(name: str, text: str, longest: int) -> Iterator[tuple[int, str]]:
    """Cut at blank lines, or a parser would join a headline to the sentence below it."""
    start = 0
    for end in [*(gap.end() for gap in _AFTER_BLANK_LINE.finditer(text)), len(text)]:
        if end - start > longest:
            raise InputError(
                f"The document {name!r} runs for {end - start:,} characters without a blank "
                f"line, and spaCy takes at most {longest:,}.",
                remedy="Divide it into several documents, or give its parse with --parses.",
            )
        yield start, text[start:end].rstrip()
        start = end


def _tokens_by_sentence(doc: Doc, offset: int, has_heads: bool) -> Iterator[list[Token]]:
    for sentence in doc.sents:
        marks = sentence_marks(sentence) if has_heads else [0] * len(sentence)
        yield [
            Token(offset + token.idx, offset + token.idx + len(token), flags)
            for token, flags in zip(sentence, marks, strict=True)
            if not token.is_space
        ]
