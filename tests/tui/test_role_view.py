"""How an event with roles is laid out."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from rich.cells import cell_len
from textual.content import Content

from adjudica.model.event import Argument, Event, Trigger
from adjudica.model.span import Span
from adjudica.tasks.events.kind import EventKindOptions, RoleEventKind
from adjudica_tui.views.role_claim import RoleClaimText, bracket_event
from adjudica_tui.views.roles import RoleView
from adjudica_tui.widgets.excerpt import WrappedExcerpt, WrappedText
from tests.support.sessions import ATTACKS, role_event, role_item

VIEW = RoleView(RoleEventKind(ATTACKS, EventKindOptions()))


@pytest.mark.parametrize(
    ("places", "expected"),
    [
        ([[(0, 1)], [(0, 1)]], "[1,2:a] «b» c d"),
        ([[(0, 5)], [(4, 5)]], "[1:a «b» [2:c]] d"),
        ([[(0, 5)], [(4, 7)]], "[1:a «b» [2:c:1] d:2]"),
        ([[(0, 1), (6, 7)], [(2, 3)]], "[1:a] [2:«b»] c [1:d]"),
    ],
)
def test_equal_nested_crossing_and_broken_spans_can_be_told_apart(places, expected):
    arguments = tuple(Argument("Role", "x", Span(tuple(ranges))) for ranges in places)
    event = Event("Attack", arguments, Trigger("b", Span(((2, 3),))))
    assert bracket_event("a b c d", event).text.plain == expected


def test_a_claim_holds_modifiers_inner_events_and_what_the_text_lacks():
    inner = Event("Binding", (Argument("Theme", "p53"),), modifiers=("Speculation",))
    arguments = Argument("Cause", "binds", Span(((0, 5),)), nested=inner), Argument("Time", "May")
    item = role_item(0, "binds", Event("Unlisted", arguments, Trigger("stops"), ("Negation",)))
    assert VIEW.claim(item).plain.splitlines() == [
        "  Unlisted  +Negation  «stops»  (not in the text)",
        "  1 Cause  binds → Binding +Speculation(Theme: p53)",
        "  2 Time   May (not in the text)",
    ]


def test_guidelines_are_those_of_the_type_and_the_roles_in_use():
    guidelines = [VIEW.guideline(role_item(0, *role_event(0, count))) for count in (1, 2)]
    assert guidelines == [
        "Somebody uses force.",
        "Somebody uses force.\nTarget: Who or what is hit.",
    ]


@given(st.integers(0, 40), st.integers(0, 300), st.integers(48, 108), st.integers(3, 20))
def test_a_claim_fits_and_says_when_it_is_not_whole(count, length, width, rows):
    _, event = role_event(0, count)
    longer = (
        replace(argument, text=f"{'東京 word ' * (length // 8)}end") for argument in event.arguments
    )
    claim = RoleClaimText(replace(event, arguments=tuple(longer)), ATTACKS)
    lines = [line.plain for line in claim.fit(width, 3, rows, "e")]
    assert len(lines) <= rows
    assert max(map(cell_len, lines)) <= width
    assert "".join(lines).count("end") == count or "e shows the whole claim" in lines[-1]


@given(st.text("ab 東\n", max_size=200), st.integers(4, 30))
def test_wrapping_loses_no_letter_and_overruns_no_line(text, width):
    lines = [
        line.plain
        for line in WrappedText(Content(" ".join(filter(None, text.split(" ")))), width).first()
    ]
    assert "".join("".join(lines).split()) == "".join(text.split())
    assert max(map(cell_len, lines)) <= width


@given(st.integers(1, 14), st.integers(0, 3000), st.integers(1, 12), st.booleans())
def test_jumping_shows_every_mark_and_those_out_of_sight_are_named(count, words, height, trigger):
    text, event = role_event(0, count, words)
    marked = bracket_event(text, event if trigger else replace(event, trigger=None))
    excerpt = WrappedExcerpt("Before.", marked, "After.", 78)
    top, seen = excerpt.initial_top(height), ""
    first = "«" if trigger else f"[{marked.positions[0].name}:"
    assert first in "".join(row.plain for row in excerpt.rows(top, height))
    for _ in range(2 * count + 2):
        shown = " ".join(row.plain for row in excerpt.rows(top, height))
        above, below = excerpt.hidden(top, height)
        for name in (place.name for place in marked.positions if place.name != "trigger"):
            assert f"[{name}:" in shown or name in above + below
        seen, top = seen + shown, excerpt.next_mark(top, height)
    assert all(f"party{place}of0]" in seen for place in range(1, count + 1))
