"""Which spans are agreed, which become sites, and what a curator's copy holds."""

import json
from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

import adjudica
from adjudica.model.span import Span
from adjudica.tasks.curation.build.sites import find_sites
from adjudica.tasks.curation.kind import CurationKind, CurationScheme
from adjudica.tasks.kinds import open_session
from tests.core.tasks.curation.curating import (
    ANN,
    ANN_LEE,
    BOB,
    CY,
    ROME,
    TWO,
    brat_session,
    exported,
    gold,
    make,
    row,
    site_at,
    taking,
)

EDGES = st.lists(st.integers(0, 30), min_size=2, max_size=4, unique=True).map(sorted)
SPANS = st.builds(
    lambda edges, label: Span(tuple(zip(edges[::2], edges[1::2], strict=False)), label),
    EDGES,
    st.sampled_from("AB"),
)


@given(st.lists(SPANS, max_size=8), st.data())
def test_agreed_spans_and_versions_add_up_to_each_annotator(spans, data):
    marked = {name: [s for s in spans if data.draw(st.booleans())] for name in "abc"}
    agreed, sites = find_sites(marked, "unanimous", CurationKind(CurationScheme((), {})))
    for name, own in marked.items():
        versions = [v for site in sites for v, names in site.items() if name in names]
        assert len(versions) == len(sites)
        assert sorted([*agreed, *(span for v in versions for span in v)]) == sorted(set(own))
    letters = [{n for v in site for s in v for r in s.ranges for n in range(*r)} for site in sites]
    assert all(one.isdisjoint(other) for one, other in combinations(letters, 2))


def test_edges_labels_and_lone_spans_are_all_sites(tmp_path):
    assert make(tmp_path / "s")["sites"] == {"agreed": 1, "total": 4, "decided": 0}
    lone = site_at(tmp_path / "s", CY[0])
    assert dict(zip(map(tuple, lone["annotators"]), lone["versions"], strict=True)) == {
        ("xena",): [{"start": 34, "end": 36, "label": "PER", "text": "Cy"}],
        ("yuri",): [],
    }
    assert lone["text"] == "Then Cy left for Rome."


def test_a_majority_settles_a_site_either_way(tmp_path):
    marked = {"a": [ANN_LEE, CY], "b": [ANN_LEE], "c": [ANN, ROME], "d": [ANN_LEE, ROME]}
    assert make(tmp_path / "s", marked, accept="majority")["sites"]["total"] == 1
    [accepted] = adjudica.export(tmp_path / "s", "gold")
    assert (accepted["text"], accepted["basis"]) == ("Ann Lee", "majority")
    assert accepted["annotators"] == ["a", "b", "d"]


def test_a_document_counts_only_those_who_finished_it(tmp_path):
    both = [row([BOB]), row([ANN], "e", "Ann ran.")]
    annotators = {"a": [*both, row([ANN], "f", "Ann sat.")], "b": both, "c": both[:1]}
    with pytest.warns(adjudica.AdjudicaWarning, match="Only one annotator finished 1 document"):
        adjudica.new_curation(tmp_path / "s", annotators=annotators, judges="kim")
    bases = [each["basis"] for each in adjudica.export(tmp_path / "s", "gold")]
    assert bases == ["agreed", "agreed"]


@pytest.mark.filterwarnings("ignore::adjudica.AdjudicaWarning")
@pytest.mark.parametrize("asked", [False, True])
def test_a_document_that_one_annotator_has_is_gold_only_if_asked_and_scores_nobody(tmp_path, asked):
    annotators = {"ann": [row([ANN, BOB])], "model": [row([BOB]), row([ANN], "e", "Ann sat.")]}
    session = tmp_path / "s"
    made = adjudica.new_curation(session, annotators=annotators, judges="kim", lone_documents=asked)
    adjudica.import_decisions(session, taking(session, "ann"))
    report = adjudica.report(session)
    assert made["sites"]["agreed"] == report["sites"]["agreed"] == 1
    assert report["annotators"]["model"]["f1"]["value"] == pytest.approx(2 / 3)
    assert "Only one annotator finished 1 document" in " ".join(report["answer"])
    for at_export in (False, True):
        path = tmp_path / f"{at_export}.jsonl"
        rows = adjudica.export(session, "corpus", output=path, lone_documents=at_export)
        assert len(path.read_text().splitlines()) == 1 + (asked or at_export)
        assert (rows[-1]["basis"] == "only annotator") == (asked or at_export)


def test_versions_are_shuffled(tmp_path):
    spans = [(start, start + 1, "X") for start in range(0, 200, 2)]
    annotators = {"a": [row(spans, text="x " * 100)], "b": [row([], text="x " * 100)]}
    adjudica.new_curation(tmp_path / "s", annotators=annotators, judges="kim", seed=1)
    firsts = [item["annotators"][0] for item in adjudica.export(tmp_path / "s", "items")]
    assert 35 < firsts.count(["a"]) < 65


def test_a_packet_has_the_agreed_spans_and_names_no_annotator(tmp_path):
    make(tmp_path / "s")
    adjudica.pack(tmp_path / "s", judge="kim", output=tmp_path / "packet")
    scheme = open_session(tmp_path / "packet").kind.scheme
    assert scheme.documents["d"].spans == (Span(((12, 15),), "PER"),)
    files = [file.read_text() for file in (tmp_path / "packet").rglob("*") if file.is_file()]
    blind = json.dumps(list(adjudica.export(tmp_path / "s", "items", judge="kim")))
    assert not any(name in text for name in TWO for text in [*files, blind])


def test_a_session_with_no_site_still_gives_its_corpus(cli):
    make("same", {"a": [BOB], "b": [BOB]})
    assert "The gold is finished: 1 span" in cli("report", "same").out
    for table in ("items", "decisions", "corrections"):
        assert "Wrote 0 rows" in cli("export", "same", table, "-o", f"{table}.csv").err
    assert "is sound" in cli("check", "same").out
    assert gold("same") == [BOB]


def test_the_answer_says_that_links_to_other_labels_are_not_curated(tmp_path):
    ann = "T1\tPER 0 3\tAnn\nT2\tLOC 18 26\tNew York\nR1\tIn Arg1:T1 Arg2:T2\n"
    with pytest.warns(adjudica.AdjudicaWarning, match="Some links reach beyond"):
        session = brat_session(tmp_path, {"labels": ["PER"]}, a=ann, b=ann)
    assert "Nobody checks those" in adjudica.report(session)["answer"][-1]
    assert exported(session) == ann
