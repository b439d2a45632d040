"""What `agree` tells a lead to settle, and its agreement on tokens, attributes and links."""

from collections import Counter
from itertools import permutations

import pytest
from statsmodels.stats.inter_rater import aggregate_raters, cohens_kappa, fleiss_kappa, to_table

import adjudica
from adjudica.analyses.agree.slips import find_label_slips
from tests.core.tasks.curation.curating import ANN, ANN_LEE, BOB, CY, TEXT, TWO, row

pytestmark = pytest.mark.filterwarnings("ignore::adjudica.AdjudicaWarning")


def agree(marked):
    return adjudica.agree(annotators={n: [row(s)] for n, s in marked.items()}, matcher="offsets")


def topics(found):
    return [(d["kind"], d["text"], d["label"], d["count"]) for d in found["disputes"]]


def test_each_dispute_has_its_kind_words_and_example():
    found = agree(TWO)
    assert topics(found) == [
        ("edges", "lee", "PER", 1),
        ("label", "new york", "LOC / ORG", 1),
        ("missed", "rome", "LOC", 1),
        ("missed", "cy", "PER", 1),
    ]
    assert found["disputes"][2]["marked_by"] == {"yuri": 1}
    assert found["disputes"][0]["examples"] == [
        {
            "doc_id": "d",
            "start": 0,
            "end": 7,
            "context": "[Ann Lee] met Bob in New York. Then Cy",
            "versions": [
                {"annotators": ["xena"], "has": "PER “Ann Lee”"},
                {"annotators": ["yuri"], "has": "PER “Ann”"},
            ],
        }
    ]


def test_in_a_team_each_who_departs_counts_once_in_any_order():
    marked = {"a": [ANN, BOB], "b": [ANN, BOB], "c": [ANN_LEE, BOB, CY], "d": [ANN_LEE], "e": [ANN]}
    expected = [("edges", "lee", "PER", 2), ("missed", "bob", "PER", 2), ("missed", "cy", "PER", 1)]
    for names in list(permutations(marked))[::29]:
        assert topics(agree({name: marked[name] for name in names})) == expected


def test_annotators_who_agree_have_nothing_to_settle():
    found = agree({"a": [ANN], "b": [ANN]})
    assert found["disputes"] == []
    assert found["token_kappa"]["value"] == 1
    assert found["token_kappa"]["low"] < 1
    assert (found["attributes"], found["links"]["f1"]["value"]) == ({}, None)


def test_the_answer_names_the_possessives_of_the_novels(shared):
    annotators = {name: shared / "spans/novels" / name for name in ("first", "second")}
    found = adjudica.agree(annotators=annotators, columns={"tag": "ner"})
    assert "“her” 31, “my” 28, “his” 21, only by second" in " ".join(found["answer"])
    spans = sum(d["count"] * (1 if d["kind"] == "missed" else 2) for d in found["disputes"])
    assert spans == 803 + 844 - 2 * 661


def test_token_kappa_is_that_of_statsmodels(shared):
    folder = shared / "spans/barner"
    lines = (line for file in folder.iterdir() for line in file.read_text("utf-8").splitlines())
    tags = [[tag[2:] for tag in line.split("\t")[1:]] for line in lines if "\t" in line]

    def kappa(names):
        columns = {f"{name}:tag": str(number) for number, name in enumerate(names, 2)}
        return adjudica.agree(annotators=dict.fromkeys(names, folder), columns=columns)[
            "token_kappa"
        ]

    two = kappa("ab")
    assert two["n"] == len(tags)
    assert two["value"] == pytest.approx(cohens_kappa(to_table([t[:2] for t in tags])[0]).kappa)
    assert kappa("abc")["value"] == pytest.approx(fleiss_kappa(aggregate_raters(tags)[0]))


def test_attributes_and_links(tmp_path):
    spans = "T1\tPER 0 7\tAnn Lee\nT2\tPER 12 15\tBob\nT3\tPER 34 36\tCy\n"
    spans += "R1\tknows Arg1:T1 Arg2:T2\nA1\tSex T1 f\n"
    own = {"a": "A2\tSex T2 m\n", "b": "A2\tSex T2 f\nR2\tknows Arg1:T2 Arg2:T3\n"}
    for name, lines in own.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "d.txt").write_text(TEXT)
        (tmp_path / name / "d.ann").write_text(spans + lines)
    found = adjudica.agree(annotations=tmp_path, matcher="offsets")
    assert topics(found) == [("attribute", "bob", "Sex", 1), ("link", "bob → cy", "knows", 1)]
    assert (found["attributes"]["Sex"]["value"], found["attributes"]["Sex"]["n"]) == (0.5, 2)
    assert [found["links"][name]["value"] for name in ("precision", "recall")] == [0.5, 1]


def event(kind, trigger, modifiers=(), **roles):
    def part(words):
        return {"text": words, "start": TEXT.index(words), "end": TEXT.index(words) + len(words)}

    arguments = [part(words) | {"role": role} for role, words in roles.items()]
    described = {"type": kind, "arguments": arguments, "modifiers": list(modifiers)}
    return described | ({"trigger": part(trigger)} if trigger else {})


def agree_on_events(**events):
    rows = {name: [{"doc_id": "d", "text": TEXT, "events": own}] for name, own in events.items()}
    return adjudica.agree(annotators=rows, events=True)


def test_events():
    found = agree_on_events(
        a=[
            event("Meet", "met", Who="Ann Lee", Whom="Bob", Place="New York"),
            event("Go", "left", Who="Cy"),
            event("Time", "Then"),
        ],
        b=[event("Meet", "met", ["Negation"], Who="Ann", Host="Bob"), event("Quit", "left")],
    )
    assert sorted(topics(found)) == [
        ("attribute", "met", "negation", 1),
        ("edges", "lee", "Meet.Who", 1),
        ("label", "bob", "Meet.Host / Meet.Whom", 1),
        ("label", "left", "Go / Quit", 1),
        ("missed", "new york", "Meet.Place", 1),
        ("missed", "then", "Time", 1),
    ]
    assert "6 differences" in " ".join(found["answer"])


def test_events_with_no_trigger_go_by_their_arguments():
    found = agree_on_events(
        a=[event("Meet", None, Who="Bob"), event("Go", None, Who="Cy")],
        b=[event("Talk", None, Who="Bob")],
    )
    assert topics(found) == [("label", "bob", "Meet / Talk", 1), ("missed", "cy", "Go", 1)]


def test_another_filler_of_a_role_is_one_dispute():
    found = agree_on_events(a=[event("Go", None, Who="Bob")], b=[event("Go", None, Who="Cy")])
    assert topics(found) == [("link", "bob", "Go.Who", 1)]
    assert found["disputes"][0]["examples"][0]["context"] == TEXT


@pytest.mark.parametrize(
    ("first", "second", "is_slip"),
    [
        ({"PERSON": 20}, {"PERSON": 20, "PERSNO": 1}, True),
        ({"PERSON": 20}, {"PERSON": 20, "PESON": 2}, True),
        ({"PERSON": 20}, {"Person": 19}, True),
        ({"PERSON": 20}, {"PER": 19}, True),
        ({"LOC": 50}, {"LOC": 50, "LOCpart": 1}, False),
        ({"ARG1": 50}, {"ARG1": 50, "ARG2": 1}, False),
        ({"Cause": 50, "Clause": 1}, {"Cause": 50, "Clause": 1}, False),
        ({"PER": 20}, {"PER": 20, "PERX": 15}, False),
    ],
)
def test_slips(first, second, is_slip):
    uses = {"a": Counter(first).elements(), "b": Counter(second).elements()}
    assert len(list(find_label_slips(uses))) == is_slip


def test_a_slip_is_in_the_answer():
    found = agree({"a": [ANN, BOB], "b": [ANN, (12, 15, "Per")]})
    assert "'Per', used 1 time by b, looks like a slip of 'PER' (3)" in " ".join(found["answer"])
