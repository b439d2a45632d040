"""Each difference between two sides has one kind, and counts once."""

from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adjudica.compare.differences import annotation_differences
from adjudica.model.link import End, Link
from adjudica.model.span import Span


def span(start, end, label="PER", **attributes):
    return Span(((start, end),), label, tuple(attributes.items()))


def event(trigger, attributes=(), **slots):
    ends = [End("", trigger), *(End(role, target) for role, target in slots.items())]
    return Link("event", trigger.label, (), attributes).with_ends(ends)


def relation(source, target, label="knows"):
    return Link("relation", label, (End("Arg1", source), End("Arg2", target)))


def chain(*members):
    return Link("chain", "same", tuple(End("", member) for member in members))


def kinds(gold, predicted):
    return sorted(difference.kind for difference in annotation_differences(gold, predicted))


ANN, ANN_LEE, BOB, CY, MET = span(0, 3), span(0, 7), span(12, 15), span(20, 22), span(8, 11, "Meet")
SPANS = [ANN, BOB, CY, MET]


@pytest.mark.parametrize(
    ("gold", "predicted", "expected"),
    [
        ([ANN], [ANN], []),
        ([ANN], [BOB], ["missed", "spurious"]),
        ([ANN], [ANN_LEE], ["edges"]),
        ([ANN], [span(0, 3, "ORG")], ["label"]),
        ([ANN_LEE], [span(0, 6, "ORG")], ["label"]),
        ([span(0, 30, "Quote")], [BOB], ["missed", "spurious"]),
        ([ANN_LEE], [ANN, span(4, 7)], ["edges", "spurious"]),
        ([ANN_LEE], [ANN, span(0, 7, "ORG")], ["label", "spurious"]),
        ([span(0, 3, a="1", b="1", c="1")], [span(0, 3, a="2", c="1")], ["attribute"] * 2),
    ],
)
def test_spans(gold, predicted, expected):
    assert kinds(gold, predicted) == expected


@pytest.mark.parametrize(
    ("gold", "predicted", "expected"),
    [
        ([relation(ANN, BOB)], [], ["link"]),
        ([relation(ANN, BOB)], [relation(BOB, ANN)], ["link"]),
        ([relation(ANN, BOB)], [relation(ANN, BOB, "hates")], ["link"]),
        ([relation(ANN, BOB)], [relation(ANN, CY)], ["link"]),
        ([event(MET, who=ANN)], [event(MET, who=BOB, whom=CY)], ["link"]),
        ([event(MET, (("Negated", "true"),), who=ANN)], [event(MET, who=ANN)], ["attribute"]),
        ([chain(ANN, BOB, CY)], [chain(ANN, BOB)], ["link"]),
    ],
)
def test_links_between_agreed_spans(gold, predicted, expected):
    assert kinds([*SPANS, *gold], [*SPANS, *predicted]) == expected


def test_a_link_does_not_differ_because_its_span_does():
    gold = [ANN, BOB, MET, event(MET, who=ANN, whom=BOB), relation(ANN, BOB)]
    other = span(8, 11, "Talk")
    predicted = [ANN_LEE, other, event(other, who=ANN_LEE)]
    assert kinds(gold, predicted) == ["edges", "label", "missed"]


SIDE = st.sets(
    st.builds(
        lambda start, size, label: span(start, start + size, label),
        st.integers(0, 12),
        st.integers(1, 5),
        st.sampled_from("AB"),
    ),
    max_size=7,
)


@given(SIDE, SIDE)
def test_every_unshared_span_counts_once_whichever_side_is_first(gold, predicted):
    found = list(annotation_differences(gold, predicted))
    assert Counter(item for d in found for item in d.items) == Counter(gold ^ predicted)
    swapped = annotation_differences(predicted, gold)
    assert {(d.gold, d.predicted) for d in found} == {(d.predicted, d.gold) for d in swapped}
