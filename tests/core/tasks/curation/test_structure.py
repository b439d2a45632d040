"""Attributes, links and notes are compared, make sites, and go out whole."""

import json
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pybrat.parser import BratParser

import adjudica
from adjudica.io.options import ReadOptions
from adjudica.model.document import Document
from adjudica.model.link import End, Link, Note
from adjudica.model.span import Span
from adjudica.session.judging.desk import Desk
from adjudica.tasks.curation.draft import CuratorDraft
from adjudica.tasks.curation.kind import CurationAnswer
from adjudica.tasks.curation.structure import MOST_LINKS
from adjudica.tasks.kinds import open_session
from tests.core.tasks.curation.curating import STORY, brat_session, exported, taking
from tests.support.independent import INDEPENDENT
from tests.support.reading import read_spans
from tests.support.structures import HELD, output_name, random_versions, structure, write_new

pytestmark = pytest.mark.filterwarnings("ignore::adjudica.AdjudicaWarning")

TEXT = "Zoë met Ann in New York . Then Cy left for 東京 ."
WORDS = [(TEXT.index(word), TEXT.index(word) + len(word)) for word in TEXT.split() if word != "."]


def count_with_pybrat(path):
    # Its only complaint that a valid file can raise is of two spans on the same words.
    examples = BratParser(error="ignore").parse(path)
    spans = sum(len(example.entities) for example in examples)
    return spans, sum(len(example.events) for example in examples)


ATTRIBUTES = st.sampled_from([(), (), (("Negated", "true"),), (("Degree", "low"),)])
SPANS = st.builds(
    lambda first, size, label, attributes: Span(
        ((WORDS[first][0], WORDS[min(first + size, len(WORDS) - 1)][1]),), label, attributes
    ),
    st.integers(0, len(WORDS) - 1),
    st.integers(0, 1),
    st.sampled_from("AB"),
    ATTRIBUTES,
)


@st.composite
def links_on(draw, spans):
    links, ends = [], st.lists(st.sampled_from(spans), min_size=2, max_size=3, unique=True)
    for kind in draw(st.lists(st.sampled_from(["relation", "event", "chain"]), max_size=5)):
        first, *others = draw(ends)
        if kind == "event":
            nested = [link for link in links if link.kind == "event" and first not in link.spans]
            slots = [*map(End, ("Who", "What"), [*nested[-1:], *others])]
            event = Link(kind, first.label, (), draw(ATTRIBUTES))
            links.append(event.with_ends([End("", first), *slots]))
        elif kind == "relation":
            ends_of = End("Arg1", first), End("Arg2", others[0])
            links.append(Link(kind, draw(st.sampled_from("RS")), ends_of))
        elif all(link.kind != "chain" for link in links):
            links.append(Link(kind, "Equiv", tuple(End("", s) for s in sorted([first, *others]))))
    return links


@st.composite
def brat_teams(draw):
    """Three annotators who each have a part of one stock, and links of their own."""
    stock = draw(st.lists(SPANS, min_size=3, max_size=7, unique=True))
    common, team = draw(links_on(stock)), {}
    for name in "abc":
        missed = draw(st.sets(st.sampled_from(stock), max_size=len(stock) - 2))
        spans = sorted({*stock} - missed)
        links = {link for link in common if missed.isdisjoint(link.spans)}
        links |= {link for link in draw(links_on(spans))[:2] if link.kind != "chain"}
        notes = (Note(spans[0], "AnnotatorNotes", f"by {name}"),)
        team[name] = Document("d", TEXT, spans=(*spans,), links=(*sorted(links),), notes=notes)
    return team


def documents_in(path):
    return read_spans({"gold": [path]}, [], ReadOptions()).annotated["gold"]


def gold_of(folder, annotators, whose, *outputs):
    """Take one annotator's version everywhere, and export it as each (name, format)."""
    adjudica.new_curation(folder / "s", annotators=annotators, judges="kim")
    if decisions := taking(folder / "s", whose):
        adjudica.import_decisions(folder / "s", decisions)
    for name, form in outputs:
        adjudica.export(folder / "s", "corpus", output=folder / name, format=form)
    return [folder / name for name, _ in outputs]


def teams(key):
    if key == "brat":
        return brat_teams()
    return st.integers(0, 999).map(
        lambda seed: dict(zip("abc", random_versions(seed, key, 3), strict=True))
    )


@pytest.mark.parametrize("key", ["brat", *HELD])
@settings(max_examples=12)
@given(st.data())
def test_one_annotators_version_everywhere_gives_back_their_work(key, data):
    team, order = data.draw(teams(key)), data.draw(st.permutations("abc"))
    with TemporaryDirectory() as temporary:
        files = {name: write_new(team[name], key, Path(temporary, name)) for name in order}
        written_back = f"back-{output_name(key)}", key if key == "doccano" else None
        for path in gold_of(Path(temporary), files, "c", written_back, (output_name(key), key)):
            [gold], own = documents_in(path).values(), team["c"]
            assert structure(gold) == structure(own)
            assert {*gold.notes} == {
                n for d in team.values() for n in d.notes if n.target in own.spans
            }
            if key == "brat":
                events = sum(link.kind == "event" for link in own.links)
                assert count_with_pybrat(path) == (len(own.spans), events)
            elif key in INDEPENDENT:
                assert INDEPENDENT[key](path) == structure(own)


@pytest.mark.parametrize("order", [("first", "second"), ("second", "first")])
def test_because_comes_back_whole(shared, tmp_path, order):
    annotators = {name: shared / "spans/because" / name for name in order}
    [path] = gold_of(tmp_path, annotators, "second", ("gold", None))
    for gold, own in zip(
        *(documents_in(p).values() for p in (path, annotators["second"])), strict=True
    ):
        assert (gold.spans, gold.links) == (own.spans, own.links)
        assert {*gold.notes} >= {*own.notes}
    lines = Counter(
        line[0] for file in path.glob("*.ann") for line in file.read_text().splitlines()
    )
    assert [lines[letter] for letter in "TEAR"] == [1213, 408, 478, 23]
    assert (path / "annotation.conf").exists()
    report = adjudica.report(tmp_path / "s")
    assert report["links"]["second"]["f1"]["value"] == 1
    assert not any(report["corrections"]["second"].values())


MEETING = """T1\tPER 0 3\tAnn
T2\tMeet 8 11\tmet
T3\tPER 12 14\tBo
T4\tLOC 18 26\tNew York
E1\tMeet:T2 Who:T1 Whom:T3
R1\tIn Arg1:T3 Arg2:T4
"""


@pytest.mark.parametrize(
    ("other", "fault"),
    [
        (MEETING + "A1\tNegated E1\n", "attribute"),
        (MEETING + "A1\tKind T4 city\n", "attribute"),
        (MEETING.replace("In Arg1", "Near Arg1"), "link"),
        (MEETING.replace("Arg1:T3", "Arg1:T1"), "link"),
        (MEETING.replace("Whom:", "Who2:"), "link"),
        (MEETING + "*\tEquiv T1 T3\n", "link"),
        (MEETING.replace("0 3\tAnn", "0 7\tAnn Lee"), "edges"),
    ],
)
def test_each_difference_is_one_site_and_one_correction(tmp_path, other, fault):
    session = brat_session(tmp_path, a=MEETING, b=other)
    [item] = adjudica.export(session, "items")
    assert len(item["versions"]) == len(item["annotators"]) == 2
    adjudica.import_decisions(session, taking(session, "b"))
    assert [(c["annotator"], c["fault"]) for c in adjudica.export(session, "corrections")] == [
        ("a", fault)
    ]
    exported(session)
    assert documents_in(tmp_path / "gold") == documents_in(tmp_path / "b")


def test_notes_make_no_site_and_everyones_go_out(tmp_path):
    notes = "#1\tAnnotatorNotes T1\twho?\n", "#2\tAnnotatorNotes E1\tsure\n"
    session = brat_session(tmp_path, a=MEETING + notes[0], b=MEETING + notes[1])
    assert not adjudica.export(session, "items")
    assert exported(session) == MEETING + "".join(notes)


def test_an_event_with_all_its_spans_is_one_site(tmp_path):
    [item] = adjudica.export(brat_session(tmp_path, a=MEETING, b=""), "items")
    assert sorted(map(len, item["versions"])) == [0, 6]


def test_an_edit_is_imported_as_the_items_list_it(tmp_path):
    session = brat_session(tmp_path, a=MEETING, b=MEETING + "A1\tDegree E1 low\n")
    [item] = adjudica.export(session, "items")
    edit = [item["versions"][0][0] | {"attributes": {"Degree": "high"}}]
    row = {"item": item["item"], "judge": "kim", "verdict": "edited", "spans": json.dumps(edit)}
    adjudica.import_decisions(session, [row])
    assert exported(session) == MEETING + "A1\tDegree E1 high\n"
    [link] = next(row["links"] for row in adjudica.export(session, "gold") if row["text"] == "met")
    assert (link["kind"], link["basis"], link["decided_by"]) == ("event", "edited", ["kim"])
    with pytest.raises(adjudica.AdjudicaError, match="lacks its kind or its ends"):
        adjudica.import_decisions(session, [row | {"spans": '[{"kind": "relation"}]'}])


def chain_session(folder, label):
    """One annotator has a chain of all words. The other has them unchained, with this label."""
    words = [(STORY.index(word), word) for word in ("Ann", "Lee", "met", "Bo", "in", "New", "York")]
    spans = "".join(f"T{n}\tX {at} {at + len(w)}\t{w}\n" for n, (at, w) in enumerate(words))
    chain = f"*\tEquiv {' '.join(f'T{n}' for n in range(len(words)))}\n"
    return brat_session(folder, a=spans + chain, b=spans.replace("X", label))


@pytest.mark.parametrize("verdict", ["other label", "none"])
def test_a_link_follows_a_span_that_another_site_decides(tmp_path, verdict):
    session = chain_session(tmp_path, "Y")
    items, decisions = list(adjudica.export(session, "items")), taking(session, "a")
    links = [[m for version in item["versions"] for m in version if "kind" in m] for item in items]
    assert max(map(len, links)) == MOST_LINKS
    [other] = [d for d in taking(session, "b") if d["item"] == items[1]["item"]]
    decisions[1] = other | ({"verdict": "none"} if verdict == "none" else {})
    adjudica.import_decisions(session, decisions)
    lines = [line.split("\t") for line in exported(session).splitlines()]
    labels = {line[0]: line[1][0] for line in lines if line[0] != "*"}
    members = [labels[name] for line in lines if line[0] == "*" for name in line[1].split()[1:]]
    assert members.count("Y") == (verdict != "none")
    assert ("has no span for an end of 1 link" in str(adjudica.report(session))) == (
        verdict == "none"
    )


def test_chains_that_share_a_member_stay_apart(tmp_path):
    stacked = MEETING + "*\tEquiv T1 T4\n*\tEquiv T3 T4\n"
    session = brat_session(tmp_path, a=MEETING, b=stacked)
    adjudica.import_decisions(session, taking(session, "b"))
    assert exported(session) == stacked


def test_curated_events_go_out_as_brat(tmp_path):
    session = brat_session(tmp_path, {"events": True}, a=MEETING, b=MEETING + "A1\tNegated E1\n")
    adjudica.import_decisions(session, taking(session, "b"))
    text = exported(session, format="brat")
    assert text.endswith("E1\tMeet:T2 Who:T1 Whom:T3\nA1\tNegated E1\n")
    assert count_with_pybrat(tmp_path / "gold") == (3, 1)
    scores = adjudica.score_events(gold={"b": tmp_path / "b"}, systems={"gold": tmp_path / "gold"})
    assert scores["systems"]["gold"]["argument"]["f1"]["value"] == 1


def test_a_finished_session_brings_its_links_to_the_next(tmp_path):
    session = brat_session(tmp_path, a=MEETING, b=MEETING + "A1\tNegated E1\n")
    adjudica.import_decisions(session, taking(session, "b"))
    annotators = {"gold": session, "b": tmp_path / "b"}
    made = adjudica.new_curation(tmp_path / "next", annotators=annotators, judges="kim")
    assert made["sites"] == {"agreed": 4, "total": 0, "decided": 0}


def test_a_decision_on_a_link_is_repeated_where_the_same_words_have_it(tmp_path):
    spans = "T1\tX 0 3\tAnn\nT2\tX 4 7\tran\nT3\tX 9 12\tAnn\nT4\tX 13 16\tran\n"
    events = "E1\tX:T2 Who:T1\nE2\tX:T4 Who:T3\n"
    session = brat_session(tmp_path, text="Ann ran. Ann ran.", a=spans, b=spans + events)
    with Desk(open_session(session), "kim") as desk:
        desk.decide(CurationAnswer(taking(session, "b")[0]["verdict"]), 1)
        desk.save(CuratorDraft(desk).repeats(), "repeat", 1)
    assert exported(session) == spans + events
