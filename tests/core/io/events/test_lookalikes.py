"""A type or a role with a look-alike letter is refused, and not scored as an error."""

import pytest

import adjudica

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
CYRILLIC_A = "\N{CYRILLIC CAPITAL LETTER A}"


def rows(type="Attack", role="Agent"):
    event = {"type": type, "trigger": "shelled", "arguments": {role: "Rebels"}}
    return [{"doc_id": "d1", "text": "Rebels shelled Goma.", "events": [event]}]


@pytest.mark.parametrize("name", [{"type": f"{CYRILLIC_A}ttack"}, {"role": f"{CYRILLIC_A}gent"}])
def test_a_look_alike_is_named_with_its_line(name):
    message = r"\['s'\], line 1: .* look-alike Cyrillic capital letter a \(U\+0410\) in place of A"
    with pytest.raises(adjudica.InputError, match=message):
        adjudica.score_events(gold={"g": rows()}, systems={"s": rows(**name)})
    with pytest.raises(adjudica.InputError, match=message):
        adjudica.agree(annotators={"s": rows(**name), "g": rows()}, events=True)


def test_names_in_another_script_are_scored():
    both = rows("\N{CYRILLIC CAPITAL LETTER U}\u0434\u0430\u0440", f"{CYRILLIC_A}gent")
    result = adjudica.score_events(gold={"g": both}, systems={"s": both})
    assert "Argument F1: s 100.0%" in " ".join(result["answer"])


def test_a_label_of_spans_is_refused_with_no_talk_of_tags():
    spans = [{"start": 0, "end": 2, "label": label} for label in ("ART", f"{CYRILLIC_A}RT")]
    both = [{"doc_id": "d1", "text": "Go on.", "spans": spans}]
    with pytest.raises(adjudica.InputError, match=r"in place of A.\sCorrect them in the files.$"):
        adjudica.score_spans(gold={"g": both}, systems={"s": both})
