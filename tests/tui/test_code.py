"""The coder's screen, in a real pseudo-terminal."""

import resource
from statistics import median

import pytest

import adjudica
from adjudica.session.judging.desk import Desk
from adjudica.session.ledger import Ledger
from adjudica.tasks.coding.draft import CoderDraft
from tests.core.tasks.coding.coders import SEIZING, SHELLING, TEXTS, finish, made
from tests.support import coding
from tests.support.terminal import ADJUDICA, Terminal

pytestmark = pytest.mark.usefixtures("cli")
PORT = {"port": TEXTS["port"]}
# Tags: Rebels aa, shelled as, Goma ad, They af, seized ag, the ah, port aj, on ak, Monday al.
SHELL = "a194\raa\rad\r\r"
SEIZE = "a192\raf=aa\rahs\tal\r\r"


@pytest.fixture
def session(tmp_path):
    return made(tmp_path / "s", PORT)


def opened(session, name="ann", command="judge", **options):
    terminal = Terminal([ADJUDICA, command, session.path, "--as", name], **options)
    terminal.wait_for("─ " if command == "judge" else "Events")
    return terminal


def press(terminal, keys, then):
    terminal.send(keys)
    terminal.wait_for(then)


def saved(session):
    answer = Ledger(session).answer(next(iter(session.items)), "ann")
    events = [(e.type, *(a.text for a in e.parts)) for e in answer.events]
    return events or [(span.label, span.words(TEXTS["port"])) for span in answer.spans]


def test_a_burst_codes_a_document(session):
    with opened(session) as terminal:
        press(terminal, SEIZE + SHELL, "2 events")
        assert "They = Rebels → the port  time Monday" in terminal.text
        press(terminal, "d", "All done")
    assert adjudica.export(session.path, "events", judge="ann")[0]["events"] == [SHELLING, SEIZING]


def test_the_text_scrolls_once_every_role_is_filled(session):
    with opened(session) as terminal:
        press(terminal, "a194\raa\rad\r\t\t", "Enter saves this event")
        press(terminal, "\x1b[B \r", "Saved as event 1")


def test_copy_edit_delete_and_undo(session):
    shelling = ("194", "Rebels", "Goma")
    with opened(session) as terminal:
        press(terminal, SHELL + "v2aj\r[\r", "2 events")
        assert saved(session) == [shelling, ("194", "Rebels", "the port")]
        press(terminal, "e#192\r1\x7f\r", "192 Occupy")
        terminal.wait_for("Saved as event 2")
        assert saved(session) == [shelling, ("192", "the port")]
        press(terminal, "x", "Deleted")
        assert saved(session) == [shelling]
        press(terminal, "uu", "Rebels → the port")
        press(terminal, "q", "Everything is saved")
    assert saved(session) == [shelling, ("194", "Rebels", "the port")]


def test_a_type_is_found_by_its_guideline_and_roles_by_the_mouse(session):
    def drag(first, last):
        return f"\x1b[<0;{first + 2};2M\x1b[<0;{last + 2};2m"

    with opened(session) as terminal:
        press(terminal, "ablockades", "> 18 Assault")
        terminal.wait_for("The source attacks, kills")
        press(terminal, "\r", "The source:")
        press(terminal, drag(21, 21), "Enter for “They”")
        press(terminal, "\r", "= says what “They” refers to")
        press(terminal, drag(33, 38), "The location:")
        press(terminal, "\r", "Saved as event 1")
    assert saved(session) == [("18", "They", "the port")]


def test_another_ontology_has_a_trigger_and_several_fillers(tmp_path):
    session = made(tmp_path / "s", PORT, ontology="plover")
    with opened(session) as terminal:
        press(terminal, "aassault\ras\r\tad\r+ahs\r", "Saved as event 1")
    assert saved(session) == [("ASSAULT", "shelled", "Goma", "the port")]


def test_roles_are_marked_in_a_text_without_spaces(tmp_path):
    session = made(tmp_path / "s", {"zh": "政府军周一袭击了叛军。"})
    with opened(session) as terminal:
        press(terminal, "a190\raadals\r", "Saved as event 1")
    assert saved(session) == [("190", "政府军", "叛军")]


def test_a_narrow_terminal_names_the_key_that_finishes(session):
    with opened(session, size=(50, 16)) as terminal:
        terminal.wait_for("q quit")
        assert "d done" in terminal.text


def test_labelled_spans_are_saved_at_each_edit(tmp_path):
    session = made(tmp_path / "s", PORT, labels=["ORG", "LOC"])
    with opened(session) as terminal:
        press(terminal, "aaa\r\raaj\rloc\r[", "LOC the port")
        assert saved(session) == [("ORG", "Rebels"), ("LOC", "the port")]
        press(terminal, "rmine", "Nothing matches")
        press(terminal, "\x7f" * 4 + "org\r\tx", "1 span")
        press(terminal, "u", "Undone")
    assert saved(session) == [("ORG", "Rebels"), ("ORG", "the port")]


def test_a_long_document_resumes_and_is_read_to_its_end(tmp_path):
    session = coding.long_document(tmp_path / "s", words=300, events=0)
    with opened(session) as terminal:
        press(terminal, "d", "Not yet: the document goes on")
        press(terminal, "a194\r/Town5\r\r=/North0\r\r\r", "Town5 = North0 → —")
        press(terminal, "  ", "North11")
        page = terminal.text.splitlines()[1]
        press(terminal, "q", "1 item left")
    with opened(session) as terminal:
        terminal.wait_for(page.strip())
        assert terminal.text.splitlines()[1] == page
        press(terminal, "u", "This document has no events")


def test_killed_at_any_key_nothing_finished_is_lost(tmp_path):
    """A save is one key's work, so the states to die in are those between two keys."""
    for cut in (0, 5, 9, len(SEIZE) - 1, len(SEIZE)):
        session = made(tmp_path / str(cut), PORT)
        with opened(session) as terminal:
            press(terminal, SHELL, "Saved as event 1")
            press(terminal, SEIZE[:cut], "2 events" if cut == len(SEIZE) else "")
            terminal.settle()
        assert len(saved(session)) == 1 + (cut == len(SEIZE))
        with Desk(session, "ann") as desk:
            assert CoderDraft(desk).answer.events[0].type == "194"


def test_an_event_that_cannot_be_saved_stays_on_the_screen(session):
    def no_room():
        resource.prlimit(terminal.process.pid, resource.RLIMIT_FSIZE, (10, resource.RLIM_INFINITY))

    with opened(session) as terminal:
        no_room()
        press(terminal, SHELL, "Not saved")
        assert "2 target Goma" in terminal.text
    assert saved(session) == []


def test_held_keys_finish_one_document_and_quick_tags_all_count(tmp_path):
    session = made(tmp_path / "s", {str(n): TEXTS["port"] for n in range(9)})
    with opened(session, env={"ADJUDICA_KEY_GAP": "400"}) as terminal:
        terminal.settle(0.6)
        terminal.type(SHELL, 0.04)
        terminal.wait_for("Saved as event 1")
        terminal.settle(0.6)
        terminal.type("d" * 8, 0.03)
        terminal.wait_for("Too fast")
    assert len(Ledger(session).decided_by("ann")) == 1


def test_a_supervisor_rules_and_the_coder_learns_of_it(session):
    finish(session, "ann", port=[SHELLING, SEIZING])
    finish(session, "bo", port=[SHELLING])
    with opened(session, "lead", "review") as terminal:
        press(terminal, "r", "[1·] 192")
        press(terminal, "2", "─ 1 event ")
        press(terminal, "d", "Nothing is waiting")
    assert adjudica.export(session.path, "events")[0]["events"] == [SHELLING]
    with Terminal([ADJUDICA, "judge", session.path, "--as", "ann"]) as terminal:
        terminal.wait_for("All done")
        press(terminal, "o", "Taken out: 192")


def test_an_event_takes_at_most_14_keys(tmp_path, shared):
    assert median(coding.keys_an_event(tmp_path / "s", coding.sentences(8))) <= 14
