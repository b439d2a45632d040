"""The results of one annotation: regions, what each control says of them, and relations."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from adjudica.io.common.links import plain_relation
from adjudica.io.common.objects import JsonObject, as_word
from adjudica.io.common.spans import RawLink, RawSpan
from adjudica.io.formats.layers import NOTE

TAXONOMY, META = "taxonomy", "meta"
BOTH_WAYS = ("direction", "bi")
"""The attribute of a relation whose arrow has two heads."""
_LEVEL_SEPARATOR = "/"
_VALUE_FIELDS = ("choices", "rating", "number", TAXONOMY, "datetime")


def is_region(value: Collection[str]) -> bool:
    """Return whether a result's value, which has these fields, can be a span."""
    return "start" in value and any(key == TAXONOMY or key.endswith("labels") for key in value)


@dataclass
class Result:
    """What one control says, about a region or the whole task."""

    whole: JsonObject
    value: JsonObject

    @cached_property
    def control(self) -> str:
        return self.whole.word("from_name", "type") or ""

    @cached_property
    def place(self) -> str:
        """Its region's offsets, or "" if it has none."""
        keys = ("start", "end", "startOffset", "endOffset")
        return repr([*map(self.value.fields.get, keys)]) if "start" in self.value.fields else ""

    @cached_property
    def key(self) -> str:
        """Its region's id, for which the offsets stand where an export has none."""
        return self.whole.word("id") or self.place

    @cached_property
    def has_labels(self) -> bool:
        return any(key.endswith("labels") for key in self.value.fields)

    @cached_property
    def is_region(self) -> bool:
        """Whether it can be a span."""
        return is_region(self.value.fields)

    @cached_property
    def value_field(self) -> str:
        """The field of its value that holds what was chosen or typed."""
        others = (name for name in _VALUE_FIELDS if name in self.value)
        is_typed = isinstance(self.value.fields.get("text"), list)
        return "labels" if self.has_labels else next(others, "text" if is_typed else "")

    @cached_property
    def choices(self) -> dict[str, object]:
        """What was chosen or typed, as it is written, by its text."""
        name = self.value_field
        held = (
            self.value.values(name) if name in ("labels", TAXONOMY) else self.value.fields.get(name)
        )
        return {
            _LEVEL_SEPARATOR.join(
                self._text_of(step) for step in (one if isinstance(one, list) else [one])
            ): one
            for one in (held if isinstance(held, list) else [] if held is None else [held])
        }

    def _text_of(self, step: object) -> str:
        if self.is_region:  # A label that is no text is an error.
            return self.value.child({"label": step}).name("label") or ""
        return as_word(step).strip()


def parse_results(annotation: JsonObject) -> list[Result]:
    """Return the results that have a value, as relations do not."""
    results = (result for result in annotation.children("result") if "value" in result)
    return [Result(result, result.child(result.fields["value"])) for result in results]


def places(results: Iterable[Result]) -> set[str]:
    """Return the distinct offsets of some results."""
    return {result.place for result in results} - {""}


def labelling(results: Sequence[Result]) -> list[Result]:
    """Return the results that make spans.

    On a region that has labels, a taxonomy is a further detail and no second span.
    """
    regions = [result for result in results if result.is_region]
    labelled = places(r for r in regions if r.value.fields.get("labels"))
    classed = places(r for r in regions if r.value.fields.get(TAXONOMY)) - labelled
    for region in regions:
        if "startOffset" in region.value:
            raise region.value.error(
                "These spans are in HTML or paragraphs. Only <Text> can be read."
            )
    return [r for r in regions if r.place not in (classed if r.has_labels else labelled)]


def by_region(results: Sequence[Result]) -> dict[str, list[Result]]:
    """Return the results of each region that is a span, by its key.

    A script may give a region's results ids of their own. Then their offsets tell.
    """
    regions = labelling(results)
    grouped: dict[str, list[Result]] = {region.key: [] for region in regions}
    owners = {region.place: region.key for region in reversed(regions)}
    for result in results:
        if key := result.key if result.key in grouped else owners.get(result.place):
            grouped[key].append(result)
    return grouped


def region_spans(results: Sequence[Result]) -> list[RawSpan]:
    """Return a span for each label of each region. Its other controls are attributes or notes."""
    regions, grouped = labelling(results), by_region(results)
    are_labels, spans = set(map(id, regions)), []
    for region in regions:
        value = region.value
        details: dict[bool, set[tuple[str, str]]] = {False: set(), True: set()}
        for result in grouped[region.key]:
            is_note = result.value_field == "text" and bool(NOTE.search(result.control))
            choices = () if id(result) in are_labels else filter(None, result.choices)
            details[is_note] |= {(result.control, choice) for choice in choices}
            details[True] |= {(META, text) for text in _meta_notes(result)}
        attributes, notes = (tuple(sorted(details[is_note])) for is_note in (False, True))
        quote = value.text("text") if "text" in value else None
        spans += [
            RawSpan(
                [value.offsets()], label, value.line, quote, None, attributes, notes, region.key
            )
            for label in [*region.choices] or [""]
        ]
    return spans


def read_relations(annotation: JsonObject, spans: Sequence[RawSpan]) -> Iterator[RawLink]:
    """Yield a relation for each label of each arrow."""
    order = {span.key: (span.ranges[0], span.label) for span in reversed(spans)}
    ids = {result.word("id"): result.word("id") or "" for result in annotation.objects_in("result")}
    for at, result in enumerate(annotation.objects_in("result")):
        if not is_relation(result):
            continue
        ends, direction = (
            [ids.get(result.word(e), "") for e in ("from_id", "to_id")],
            result.word("direction"),
        )
        if direction == "left":
            ends.reverse()
        elif direction == BOTH_WAYS[1] and order.keys() >= {*ends}:
            ends.sort(key=order.__getitem__)
        labels = result.fields.get("labels")
        for label in dict.fromkeys(
            map(as_word, labels if isinstance(labels, list) and labels else [""])
        ):
            relation = plain_relation(f"relation {at} {label}", label, *ends)
            yield relation._replace(attributes=(BOTH_WAYS,) * (direction == BOTH_WAYS[1]))


def is_relation(result: JsonObject) -> bool:
    return result.fields.get("type") == "relation"


def _meta_notes(result: Result) -> list[str]:
    match result.whole.fields.get(META):
        case {"text": list(texts)}:
            return [*filter(None, map(as_word, texts))]
    return []
