from collections import Counter
from itertools import permutations

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from adjudica.compare.criteria import (
    CODES,
    PRIMARY,
    SENTENCE,
    actors_match,
    collapse,
    flatten,
    match_groups,
)
from tests.core.analyses.recall.coding import event


def matches(own, others, criterion=PRIMARY):
    return match_groups(collapse(own, criterion), collapse(others, criterion), criterion)


def sources(events, criterion=PRIMARY):
    groups = flatten(collapse(events, criterion))
    return [[each.fillers[0].shown for each in group.events] for group in groups]


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("Iraq", "Military (Iraq)", True),
        ("IRAQ", "iraq", True),
        ("Congo (DRC)", "Rebel (Congo (DRC))", True),
        ("Rebel (Iraq)", "Military (Iraq)", False),
        ("Vladimir Putin", "Administration (Russia)", False),
        ("Military (Russia)", "Military Personnel (Russia)", False),
        ("Military (Iraq)", "Military (Iran)", False),
        ("", "", False),
    ],
)
def test_actor_codes_match_as_in_section_4_3(a, b, expected):
    assert bool(matches([event(a)], [event(b)])) == expected
    assert bool(matches([event(target=b)], [event(target=a)])) == expected


def test_agents_that_conflict_stay_apart_and_a_bare_event_joins_the_first():
    for order in permutations([event("Rebel (Iraq)"), event("Iraq"), event("Military (Iraq)")]):
        assert sources(order) == [["Iraq", "Military (Iraq)"], ["Rebel (Iraq)"]]


def test_offsets_never_join_conflicting_agents_but_do_match_them_across_coders():
    rebel, military = event("Rebel (Iraq)", at=((0, 4),)), event("Military (Iraq)", at=((0, 4),))
    assert len(sources([rebel, military])) == 2
    assert matches([rebel], [military])
    assert not matches([rebel], [military], CODES)


def test_a_group_matches_through_any_member_and_counts_under_its_smallest_code():
    own = [event("Iraq", top="07", at=((0, 4),)), event("Baghdad", top="06", at=((0, 4),))]
    [group] = matches(own, [event("Iraq")])
    assert (group.top, len(group.events)) == ("06", 2)


def test_one_event_matches_one_of_two_and_prefers_its_own_code():
    own = [event("Military (Iraq)", top="05"), event("Rebel (Iraq)", top="07")]
    assert [group.top for group in matches(own, [event("Iraq", top="07")])] == ["07"]


def test_a_greedy_first_choice_is_undone_for_one_more_pair():
    own = [event("Iraq", "Army (Iran)"), event("Rebel (Iraq)", "Police (Iran)")]
    others = [event("Rebel (Iraq)", "Iran"), event("Tribe (Iraq)", "Army (Iran)")]
    assert len(matches(own, others)) == 2


def test_repeats_of_an_event_without_a_target_are_one():
    assert sources([event(target=""), event(target="")]) == [["Iraq", "Iraq"]]


def test_without_actors_a_sentence_has_one_event_of_a_family():
    assert sources([event("Rebel (Iraq)"), event("Syria", top="06")], SENTENCE) == [
        ["Rebel (Iraq)", "Syria"]
    ]


ACTORS = st.sampled_from(["Iraq", "Army (Iraq)", "Rebel (Iraq)", "Iran", "Army (Iran)"])
SPANS = st.sampled_from([(), (), ((0, 4),), ((5, 9), (0, 4))])
EVENTS = st.lists(
    st.builds(event, ACTORS, ACTORS, st.sampled_from(["05", "06"]), SPANS, SPANS), max_size=6
)


def most_pairs(own, others):
    """By trying every way."""
    if not own:
        return 0
    first, *rest = own
    paired = (
        1 + most_pairs(rest, [each for each in others if each is not other])
        for other in others
        if any(all(actors_match(a, b, True)) for a in first.events for b in other.events)
    )
    return max([most_pairs(rest, others), *paired])


@settings(max_examples=150)
@given(EVENTS, EVENTS)
def test_as_many_groups_match_as_can_in_either_direction(own, others):
    most = most_pairs(flatten(collapse(own, PRIMARY)), flatten(collapse(others, PRIMARY)))
    assert len(matches(own, others)) == len(matches(others, own)) == most


@given(EVENTS)
def test_groups_hold_every_event_once_and_one_agent_in_a_role(events):
    groups = flatten(collapse(events, PRIMARY))
    assert Counter(each for group in groups for each in group.events) == Counter(events)
    for group in groups:
        assert len({each.fillers[0].agent for each in group.events} - {""}) <= 1
        assert len({each.fillers[1].agent for each in group.events} - {""}) <= 1
