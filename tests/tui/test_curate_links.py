"""Attributes and links on the curator's screens."""

import pytest

from adjudica.tasks.kinds import open_session
from adjudica_tui.settings import Settings
from adjudica_tui.views.sites import SiteView
from tests.core.tasks.curation.curating import brat_session, exported
from tests.support.terminal import ADJUDICA, Terminal

pytestmark = pytest.mark.usefixtures("cli")
SPANS = "T1\tPER 0 3\tAnn\nT2\tMeet 8 11\tmet\nT3\tPER 12 14\tBo\nT4\tLOC 18 26\tNew York\n"
EVENT, RELATION = "E1\tMeet:T2 Who:T1 Whom:T3\n", "R1\tIn Arg1:T3 Arg2:T4\n"
MEETING = SPANS + EVENT + RELATION
LOW, HIGH = (f"{MEETING}A1\tDegree E1 {value}\n" for value in ("low", "high"))


def opened(session):
    return Terminal([ADJUDICA, "judge", session, "--as", "kim"])


def versions(path):
    """The lines of each version of the only site, without its key."""
    session = open_session(path)
    [item] = session.items.values()
    blocks = []
    for line in SiteView(session.kind).versions(item, 78, Settings(), letters=False):
        assert line.cell_length <= 78
        blocks += [[]] * bool(line.plain[:5].strip())
        blocks[-1].append(" ".join(line.plain[5:].split()))
    return sorted(blocks)


def test_only_the_line_that_differs_is_marked(tmp_path):
    assert versions(brat_session(tmp_path, a=LOW, b=HIGH)) == [
        [f"≠ Meet [met] «Degree={value}»", "Who [Ann]", "Whom [Bo]"] for value in ("high", "low")
    ]


def test_relations_that_differ_at_one_end_are_one_site(tmp_path):
    session = brat_session(tmp_path, a=MEETING, b=MEETING.replace("Arg1:T3", "Arg1:T1"))
    assert versions(session) == [
        [f"≠ In [«{name}»] (PER)", "→ [New York] (LOC)"] for name in ("Ann", "Bo")
    ]


def test_long_versions_stand_apart_and_the_text_marks_where_they_differ(tmp_path):
    words = [f"word{number:02}" for number in range(60)]
    text = " ".join(words)

    def marking(*runs):
        ranges = ((7 * first, 7 * stop - 1) for first, stop in runs)
        return "".join(f"T{n}\tContent {a} {b}\t{text[a:b]}\n" for n, (a, b) in enumerate(ranges))

    session = brat_session(
        tmp_path, text=text, a=marking((0, 60)), b=marking((0, 25), (26, 40), (40, 60))
    )
    assert sorted(len([x for x in block if "Content" in x]) for block in versions(session)) == [
        1,
        3,
    ]
    with opened(session) as terminal:
        terminal.wait_for("^^^")
        rows = terminal.text.split("\n")
    row = next(n for n, line in enumerate(rows) if "▌" in line and "word25" in line)
    assert rows[row + 1][rows[row].index("word25") :].startswith("^^^^^^")


@pytest.mark.parametrize(
    ("keys", "old", "new"),
    [
        ("tset high\r", "low", "high"),
        ("tclear\r", "A1\tDegree E1 low\n", ""),
        ("tDegree=mid\r", "low", "mid"),
        ("lrelabel\rSee\r", "Meet", "See"),
        ("lmove whom\ryork\r", "Whom:T3", "Whom:T4"),
        ("lrole bo\rWith\r", "Whom:", "With:"),
        ("lremove bo\r", " Whom:T3", ""),
        ("\toWith\r", "Whom:", "With:"),
        ("obo\rWith\r", "Whom:", "With:"),
        ("lswap\r", "Who:T1 Whom:T3", "Who:T3 Whom:T1"),
        ("lslot\ryork\rAt\r", "Whom:T3", "Whom:T3 At:T4"),
        ("\tlrelabel in\rNear\r", "\tIn", "\tNear"),
        ("\tldrop in\r", RELATION, ""),
        ("lnew rel\ryork\rIn\r", "low\n", "low\nR2\tIn Arg1:T2 Arg2:T4\n"),
        ("/ann\r\x1b[C", "0 3\tAnn", "0 7\tAnn Lee"),
        ("tclear\rlremove bo\ruu", "", ""),
    ],
)
def test_an_attribute_a_label_or_an_end_is_changed(tmp_path, keys, old, new):
    session = brat_session(tmp_path, a=LOW, b=HIGH)
    [item] = open_session(session).items.values()
    digit = 1 + [version[0].attributes for version in item.content.versions].index(
        (("Degree", "low"),)
    )
    with opened(session) as terminal:
        terminal.wait_for("^^^")
        terminal.send(f"e{digit}{keys}\r")
        terminal.wait_for("All done", 20)
    assert sorted(exported(session).splitlines()) == sorted(renumbered(LOW.replace(old, new)))


def renumbered(ann):
    """An attribute with a new value has a new line, with the next id."""
    return ann.replace("A1", "A1" if "low" in ann else "A2").splitlines()


def test_links_follow_an_agreed_span_that_is_changed_in_the_document(tmp_path):
    session = brat_session(tmp_path, a=MEETING, b=MEETING + "T5\tX 15 17\tin\n")
    with opened(session) as terminal:
        terminal.wait_for("^^")
        for keys, shown in [("nd\r/bo\r", "Whom"), ("x/ann\r\x1b[C\r", "Saved.")]:
            terminal.send(keys)
            terminal.wait_for(shown, 20)
    assert exported(session).splitlines() == [
        "T1\tPER 0 7\tAnn Lee",
        "T2\tMeet 8 11\tmet",
        "T4\tLOC 18 26\tNew York",
        "E1\tMeet:T2 Who:T1",
    ]
