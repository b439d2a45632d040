"""Curating events that come as words alone."""

import json

import pytest

import adjudica
from adjudica.store.disk import read_sealed, write_sealed
from adjudica.tasks.curation.build import events as aligning
from adjudica.tasks.curation.key import EventCurationKey
from adjudica.tasks.kinds import open_session
from tests.support.terminal import ADJUDICA, Terminal

pytestmark = pytest.mark.filterwarnings("ignore::adjudica.AdjudicaWarning")

BOOK = "".join(f"Guest{number} said so. " for number in range(200))


def speeches(*guests):
    said = {"type": "Say", "trigger": "said"}
    events = [said | {"arguments": {"Speaker": f"Guest{guest}"}} for guest in guests]
    return [{"doc_id": "book", "text": BOOK, "events": events}]


@pytest.mark.parametrize("is_legacy", [False, True])
def test_a_later_annotators_events_are_placed_as_the_first_were(tmp_path, monkeypatch, is_legacy):
    path, locate = tmp_path / "s", aligning.locate_event
    annotators = {"a": speeches(70, 120, 199), "b": speeches(70, 120)}
    with monkeypatch.context() as patch:
        patch.setattr(aligning, "locate_event", lambda e, text, _: locate(e, text, is_legacy))
        adjudica.new_curation(path, annotators=annotators, judges=["ann"])
    if is_legacy:
        key = read_sealed(stored := path / "batches/0001/key/key.json", dict)
        del key["legacy_rules"]
        stored.unlink()
        write_sealed(stored, key)
    adjudica.extend(path, annotators={"c": annotators["a"]})
    marked = open_session(path).key_as(EventCurationKey).marked
    assert marked["c"] == marked["a"]
    triggers = {placed.event.trigger.span for placed in marked["c"]["book"]}
    assert len(triggers) == (1 if is_legacy else 3)


def test_a_disputed_triple_of_which_the_text_has_no_word_is_a_site_like_any_other(tmp_path):
    met = {"type": "Meet", "trigger": "met"}
    invented = {"type": "likes", "arguments": {"subject": "Zed", "object": "Quux"}}
    annotators = {
        name: [{"doc_id": "d", "text": "Anna met Bob.", "events": events}]
        for name, events in {"a": [met, invented], "b": [met]}.items()
    }
    adjudica.new_curation(path := tmp_path / "s", annotators=annotators, judges=["ann"])
    with Terminal([ADJUDICA, "judge", path, "--as", "ann"]) as terminal:
        terminal.wait_for("Quux")
        terminal.wait_for("Anna met Bob.")
        terminal.send("e")
        terminal.wait_for("cancel")
        terminal.send("\x1b")
        terminal.wait_for("keep")
        terminal.send("y")
        terminal.wait_for("1/1")
    assert adjudica.report(path)["sites"]["gold"] == 2
    adjudica.export(path, "corpus", output=(gold := tmp_path / "gold.jsonl"))
    assert "Quux" in json.dumps(json.loads(gold.read_text()))
