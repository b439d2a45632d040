"""The curator's screens, in a real pseudo-terminal."""

import resource

import pytest

from adjudica.model.span import Span
from adjudica.session.ledger import Ledger
from adjudica.session.study import load_study
from adjudica.tasks.curation.scores import corpus_of
from adjudica.tasks.kinds import open_session
from tests.support.sessions import curation_session, long_curation
from tests.support.terminal import ADJUDICA, Terminal

pytestmark = pytest.mark.usefixtures("cli")
LEFT, RIGHT, ESC = "\x1b[D", "\x1b[C", "\x1b"
TEXT = "Then Miss Emma Woodhouse left Bath.\nLater Tom met Ann Lee.\nSo Tom ran.\nAnd Tom hid."


def span(words, label="PER", text=TEXT, after=0):
    start = text.index(words, after)
    return Span(((start, start + len(words)),), label)


AGREED = [span("Bath", "LOC"), span("Ann Lee")]
TOMS = [span("Tom", after=TEXT.index(word)) for word in ("Later", "So", "And")]
UNCHANGED = ["Bath LOC", "Ann Lee PER"]


def make(path, **options):
    one, two = [*AGREED, span("Emma"), *TOMS], [*AGREED, span("Emma Woodhouse")]
    marked = {"secret-one": {"d": one}, "secret-two": {"d": two}}
    return curation_session(path, {"d": TEXT}, marked, **options)


@pytest.fixture
def session(tmp_path):
    return make(tmp_path / "s")


def opened(session, name="ann", command="judge", **options):
    return Terminal([ADJUDICA, command, session.path, "--as", name], **options)


def typed(session, keys, name="ann", ready="later"):
    """Send keys in one burst, and return all that was drawn."""
    with opened(session, name) as terminal:
        terminal.wait_for(ready)
        terminal.wait_for("^^^") if ready == "later" else terminal.settle(0.2)
        terminal.send(keys + "q")
        assert terminal.finish(20) == 0
    assert b"secret" not in terminal.output
    return terminal.output.decode()


def gold(session):
    spans = corpus_of(load_study(session)).gold["d"]
    return [
        f"{entry.annotation.words(session.documents['d'])} {entry.annotation.label}"
        for entry in spans
    ]


def digit(session, words):
    versions = next(iter(session.items.values())).content.versions
    return str(versions.index((span(words),)) + 1)


def test_versions_line_up_under_the_numbers_of_the_export(session):
    with opened(session, env={"NO_COLOR": "1"}) as terminal:
        terminal.wait_for(f"{digit(session, 'Emma')}  [Emma]PER Woodhouse")
        terminal.wait_for(f"{digit(session, 'Emma Woodhouse')}  [Emma     Woodhouse]PER")
        terminal.wait_for("^^^^^^^^^^^^^^      └──┘LOC")


def test_a_burst_decides_in_order_and_keys_of_other_sites_do_nothing(session):
    typed(session, f"y7{digit(session, 'Emma')}cwhy\rfyxyun?q")
    assert gold(session) == ["Emma PER", "Bath LOC", "Tom PER", "Ann Lee PER"]
    second = Ledger(session).answer(list(session.items)[1], "ann")
    assert (second.note, second.flagged, len(load_study(session).outcomes)) == ("why", True, 4)


def test_a_repeat_says_how_many_and_is_undone_in_another_sitting(session):
    with opened(session) as terminal:
        terminal.wait_for("^^^")
        terminal.send("xy")
        terminal.wait_for("* repeats it at 2 sites")
        terminal.send("*")
        terminal.wait_for("Repeated at 2 sites")
    assert gold(session).count("Tom PER") == 3
    typed(session, "u", ready="All done")
    assert gold(session).count("Tom PER") == 1


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("[", ["Miss Emma Woodhouse PER", *UNCHANGED]),
        (f"{LEFT}<}}rlo\r", ["mm LOC", *UNCHANGED]),
        ("s\trwho\r", ["Emma PER", "Woodhouse who", *UNCHANGED]),
        ("[saa", ["Miss PER", "Emma Woodhouse PER", *UNCHANGED]),
        ("xu\tx", ["Emma Woodhouse PER", "Ann Lee PER"]),
        ("j", ["Emma Woodhouse … Bath PER", "Ann Lee PER"]),
        ("xaaaasloc\r", ["Then Miss LOC", *UNCHANGED]),
        ("x/left\ra\r", ["left PER", *UNCHANGED]),
    ],
)
def test_edits_typed_ahead_are_saved_and_undone_as_one(session, keys, expected):
    typed(session, f"e{digit(session, 'Emma Woodhouse')}{keys}\r")
    assert gold(session) == expected
    typed(session, "u")
    assert (gold(session), load_study(session).outcomes) == (UNCHANGED, {})


def test_an_edit_that_equals_a_version_is_that_version_and_escape_saves_nothing(session):
    with opened(session) as terminal:
        terminal.wait_for("^^^")
        terminal.send("e\tx")
        terminal.wait_for("and 1 other change")
        terminal.send(ESC)
        terminal.wait_for("l later")
        terminal.send(f"e{digit(session, 'Emma')}{RIGHT}\rq")
        terminal.finish()
    (record,) = load_study(session).records
    assert record.answer.verdict == digit(session, "Emma Woodhouse")


def test_the_document_changes_agreed_spans_and_decided_sites(session):
    typed(session, "xy*dd\r/bath\rx/so tom\r" + "rloc\r" + "q\rq")
    assert gold(session) == ["Tom PER", "Ann Lee PER", "Tom LOC", "Tom PER"]
    typed(session, "d\ruq", ready="All done")
    assert gold(session) == ["Bath LOC", "Tom PER", "Ann Lee PER", "Tom PER", "Tom PER"]


def test_the_mouse_selects_and_adds(session):
    with opened(session) as terminal:

        def drag(first, last):
            rows = terminal.text.split("\n")
            for word, event in ((first, "M"), (last, "m")):
                y = next(n for n, row in enumerate(rows) if word in row)
                terminal.send(f"\x1b[<0;{rows[y].index(word) + 1};{y + 1}{event}")

        terminal.wait_for("^^^")
        terminal.send("d")
        terminal.wait_for("2 spans · 4 open sites")
        terminal.wait_for("hid")
        drag("Bath", "Bath")
        terminal.wait_for("╚══╝LOC")
        terminal.send("x")
        terminal.wait_for("NOT SAVED")
        drag("Miss", "Then")
        terminal.wait_for("The label of “Then Miss”")
        terminal.send("\r\r")
        terminal.wait_for("Saved.")
    assert gold(session) == ["Then Miss PER", "Ann Lee PER"]


def test_no_key_decides_a_site_that_has_not_all_been_on_the_screen(tmp_path):
    text = "word " * 500 + "last"
    marked = {"a": {"d": [Span(((0, len(text)),), "X")]}, "b": {}}
    session = curation_session(tmp_path / "s", {"d": text}, marked)
    with opened(session) as terminal:
        terminal.wait_for("The site goes on")
        terminal.send("yx1e")
        terminal.wait_for("Not yet")
        assert not load_study(session).records
        terminal.send("\t\ty")
        terminal.wait_for("All done")


def test_enter_does_not_decide_a_site_that_the_editor_has_scrolled_away(tmp_path):
    session = long_curation(tmp_path / "s", 30)
    with opened(session) as terminal:
        terminal.wait_for("^^^")
        terminal.send("e   \r")
        terminal.wait_for("the site was off the screen")
        assert not load_study(session).records


def test_an_edit_that_cannot_be_saved_stays_in_the_editor(session):
    with opened(session) as terminal:
        terminal.wait_for("^^^")
        resource.prlimit(terminal.process.pid, resource.RLIMIT_FSIZE, (0, -1))
        terminal.send(f"e{digit(session, 'Emma')}[\r")
        terminal.wait_for("Not saved")
        resource.prlimit(terminal.process.pid, resource.RLIMIT_FSIZE, (-1, -1))
        terminal.send("\r")
        terminal.wait_for("Saved: “Miss Emma” PER")


def test_eleven_versions_fit_and_each_can_be_taken(tmp_path):
    marked = {f"secret{n}": {"d": [span("Emma", f"L{n}"), span("Tom", f"L{n}")]} for n in range(11)}
    session = curation_session(tmp_path / "s", {"d": TEXT}, marked)
    typed(session, "0s11\r")
    assert [o.deciding[0].verdict for o in load_study(session).outcomes.values()] == ["10", "11"]


def test_markup_and_escapes_stay_text(tmp_path):
    text, label = "東京 [sic] [/b] \x1b[2J\x1b]0;title\x07 😀 end", "[/i]\x1b[31m"
    marked = {"a": {"d": [span("[/b]", label, text), span("東京", "[b]", text)]}}
    marked["b"] = {"d": [span("東京", "[b]", text)]}
    with opened(curation_session(tmp_path / "s", {"d": text}, marked)) as terminal:
        for keys, shown in [
            ("", "[[/b]][/i]␛[31m"),
            ("", "[sic] [/b] ␛[2J␛]0;title␇ 😀 end"),
            ("e", "Enter saves “[/b]” [/i]␛[31m"),
            ("r", "  [/i]␛[31m"),
            ("/i\r/sic", "[«sic»] [/b] ␛[2J"),
            ("\r\r", "Saved: “[/b]” [/i]␛[31m"),
            ("d", "d · 東京 [sic] [/b] ␛[2J"),
            ("\r", "└──┘[b]"),
        ]:
            terminal.send(keys)
            terminal.wait_for(shown, 20)
    assert b"\x1b]0;title" not in terminal.output


def test_keys_can_be_remapped(session, tmp_path):
    (config := tmp_path / "config/adjudica/config.toml").parent.mkdir(parents=True)
    config.write_text('[keys]\nyes = "e"\nnone = "z"\nedit = "m"\nrepeat = "."\n')
    typed(session, "xm\rez.")
    assert gold(session)[1:] == ["Bath LOC", "Tom PER", "Ann Lee PER"]
    assert len(load_study(session).outcomes) == 4


def test_a_supervisor_rules_and_amends_with_the_same_editor(tmp_path):
    session = make(tmp_path / "s", judges=["ann", "bo"], double=1)
    typed(session, digit(session, "Emma"))
    typed(session, "x", "bo")
    with opened(session, "lead", "review") as terminal:
        terminal.wait_for("1 to rule on")
        terminal.send("r")
        for shown in ("ann: “Emma” PER", "bo: no span", "^^^"):
            terminal.wait_for(shown)
        terminal.send(f"e{digit(session, 'Emma')}[\tx\r")
        terminal.wait_for("Nothing is waiting")
        assert gold(session) == ["Miss Emma PER", "Ann Lee PER"]
        terminal.send(f"d\r/ann\r{LEFT}\rq/tom\r")
        terminal.wait_for("Nobody has judged")
        assert b"secret" not in terminal.output
    assert gold(session) == ["Miss Emma PER", "Ann PER"]
    with opened(session) as terminal:
        terminal.wait_for("^^^")
        terminal.send("y*o")
        terminal.wait_for("Ruling  “Miss Emma” PER")


def test_practice_has_the_editor_too(cli, tmp_path):
    text = "It began. Old Mr Gray came."
    marked = {"a": {"d": [span("Gray", text=text)]}, "b": {}}
    earlier = curation_session(tmp_path / "earlier", {"d": text}, marked)
    typed(earlier, "e[\r")
    cli("export", earlier.path, "training", "-o", "training.jsonl")
    session = make(tmp_path / "s", training=tmp_path / "training.jsonl")
    with opened(session) as terminal:
        terminal.wait_for("PRACTICE")
        terminal.wait_for("^^^")
        terminal.send("*de[[[]\r")
        terminal.wait_for("You have passed")
        terminal.send("x\r")
        terminal.wait_for("Woodhouse")
    assert not load_study(session).touched


def test_a_packet_has_the_agreed_spans_and_brings_changes_back(cli, session, tmp_path):
    cli("pack", session.path, "--judge", "ann", "-o", tmp_path / "p")
    typed(open_session(tmp_path / "p"), "ex\tx\r")
    cli("merge", session.path, tmp_path / "p")
    assert gold(session) == ["Ann Lee PER"]


def test_a_session_without_sites_opens_on_every_screen(tmp_path):
    marked = {"a": {"d": AGREED}, "b": {"d": AGREED}}
    (tmp_path / "sessions").mkdir()
    session = curation_session(tmp_path / "sessions/s", {"d": TEXT}, marked)
    typed(session, f"1yx*ulfc{LEFT}{RIGHT}oq?qed\r\t", ready="No item")
    with Terminal([ADJUDICA]) as terminal:
        terminal.wait_for("0/0 judged")
        terminal.send("\r")
        terminal.wait_for("Supervise")
    with opened(session, "lead", "review") as terminal:
        terminal.wait_for("agreed")
        terminal.send(f"{RIGHT * 6}htr1xud\rq/\r\x03")
        assert terminal.finish(20) == 0
    assert not load_study(session).records


def test_a_document_with_no_site_is_amended_in_a_packet(cli, tmp_path):
    texts = {"d": TEXT, "whole": "Bath is far."}
    both = {"whole": [span("Bath", "LOC", texts["whole"])]}
    marked = {"secret-one": both | {"d": [span("Emma")]}, "secret-two": both | {"d": []}}
    session = curation_session(tmp_path / "s", texts, marked)
    cli("pack", session.path, "--judge", "ann", "-o", "packet")
    with opened(open_session(tmp_path / "packet")) as terminal:
        terminal.wait_for("^^^")
        for keys, shown in [("yd", "Which"), ("whole\r", "1 span"), ("\tx\r", "Saved.")]:
            terminal.send(keys)
            terminal.wait_for(shown)
    cli("merge", session.path, "packet")
    corpus = corpus_of(load_study(session))
    assert (gold(session), corpus.gold["whole"], corpus.is_whole) == (["Emma PER"], [], True)
