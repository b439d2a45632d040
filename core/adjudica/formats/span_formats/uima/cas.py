"""Which structures of a CAS are spans, tokens and sentences, however it was saved."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple, Protocol

from adjudica.formats.files import File
from adjudica.formats.shared.offsets import UTF_16, best_placement, placed
from adjudica.formats.shared.sheets import AnnotatedDocument, RawSpan, SpanContext
from adjudica.formats.span_formats.layers import is_read, label_of, layer_name, met
from adjudica.formats.span_formats.writing.segments import parse_of
from adjudica.model.span import Range

_NO_SPANS = re.compile(
    r"uima\.tcas\.DocumentAnnotation|org\.dkpro\.core\.api\.(xml|pdf)\..*"
    r"|de\.tudarmstadt\.ukp\.(clarin|inception)\..*"
    r"|.*\.api\.metadata\.type\..*"
    r"|.*\.api\.segmentation\.type\.(Token|TokenForm|Sentence|Paragraph|Heading|Div|Document)"
)
_USERS_OWN = ("webanno.custom.", "custom.")
_TOKEN = re.compile("(Base|Word|Num|Punctuation|Symbol|Newline|Contraction)?Token(Annotation)?")
_SENTENCE = re.compile("Sentence(Annotation)?")


class Structure(NamedTuple):
    id: str
    type_name: str
    offsets: tuple[str, str] | None
    features: dict[str, str]
    lists: list[tuple[str, str]]
    """Each value of a feature that takes several."""
    is_relation: bool


class Cas(NamedTuple):
    text: str
    sofa: str
    structures: list[Structure]
    """All of them. A feature that points to others holds their ids."""
    members: list[Structure]
    """Those in the text's view."""
    elsewhere: list[Structure]
    """Those in other views, which have other texts."""


class Store(Protocol):
    """A saved CAS whose structures can be changed, by their ids."""

    def add(self, key: str, type_name: str) -> None: ...

    def set(self, key: str, features: Mapping[str, str]) -> None:
        """An empty value takes the feature away."""

    def point(self, key: str, features: Mapping[str, str]) -> None:
        """Likewise, where the values are ids."""

    def set_values(self, key: str, feature: str, values: Sequence[str]) -> None: ...

    def new_id(self) -> str: ...

    def data(self, hidden: Collection[str], deleted: Collection[str]) -> bytes:
        """With what was added in the view, and what is `hidden` out of it."""


def sheet_of(cas: Cas, file: File, context: SpanContext) -> AnnotatedDocument:
    text, members = cas.text, cas.members
    _note_unread(cas, file, context)
    marks = [mark for _, mark in spans_of(members, text, file, context)]
    tokens, sentences = (_segments(members, kind, text, file) for kind in (_TOKEN, _SENTENCE))
    parse = parse_of(text, tokens, [start for start, _ in sentences])
    return AnnotatedDocument(text, marks, file.path, doc_id=file.doc_id, parse=parse)


def spans_of(
    members: Sequence[Structure], text: str, file: File, context: SpanContext
) -> list[tuple[Structure, RawSpan]]:
    found = [(each, mark) for each in members for mark in _marks(each, file, context)]
    marks = placed(text, [mark for _, mark in found], file.path, UTF_16)
    return [(each, mark) for (each, _), mark in zip(found, marks, strict=True)]


def _note_unread(cas: Cas, file: File, context: SpanContext) -> None:
    others = (each for each in cas.members if not is_read(each.type_name, context))
    for name, count in Counter(layer_name(e.type_name) for e in others if _is_span(e)).items():
        context.leave(file.path, None, f"in the layer {name}", count)
    context.leave(file.path, None, "in other views", sum(map(_is_span, cas.elsewhere)))


def _is_span(each: Structure) -> bool:
    if not each.offsets or each.is_relation or _NO_SPANS.fullmatch(each.type_name):
        return False
    return not (_is_segment(each, _TOKEN) or _is_segment(each, _SENTENCE))


def _is_segment(each: Structure, kind: re.Pattern[str]) -> bool:
    """A layer that users made, or gave labels, is their annotation whatever it is called."""
    is_own = each.type_name.startswith(_USERS_OWN) or "label" in each.features
    return bool(each.offsets and kind.fullmatch(layer_name(each.type_name))) and not is_own


def _segments(
    members: Sequence[Structure], kind: re.Pattern[str], text: str, file: File
) -> list[Range]:
    marks = [RawSpan([_extent(each, file)], "") for each in members if _is_segment(each, kind)]
    return [mark.ranges[0] for mark in best_placement(text, marks, UTF_16).marks]


def _extent(each: Structure, file: File) -> Range:
    if not each.offsets or not all(re.fullmatch(r"\d{1,12}", offset) for offset in each.offsets):
        raise file.error(
            f"Annotation {each.id} has offsets that are no numbers.", "Export it again."
        )
    return int(each.offsets[0]), int(each.offsets[1])


def _marks(each: Structure, file: File, context: SpanContext) -> Iterator[RawSpan]:
    """One for each value, where the label is a feature that takes several."""
    name, features = each.type_name, each.features
    if not each.offsets or _NO_SPANS.fullmatch(name):
        return
    if each.is_relation:
        context.uncurated.add(f"relations {layer_name(name)}")
        return
    is_asked_for = context.layer and is_read(name, context)
    if not is_asked_for and (_is_segment(each, _TOKEN) or _is_segment(each, _SENTENCE)):
        return
    met(name, [*features, *dict(each.lists)], context)
    if is_read(name, context):
        plain = label_of(name, features, context)
        labels = {label_of(name, features | {key: value}, context) for key, value in each.lists}
        for label in sorted(labels - {plain} or {plain}):
            yield RawSpan([_extent(each, file)], label, layer=layer_name(name))
