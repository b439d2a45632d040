"""One estimate on the same documents has one value, count and interval, whichever command."""

import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import adjudica
from tests.core.tasks.coding.coders import made

pytestmark = pytest.mark.filterwarnings("ignore::adjudica.AdjudicaWarning")

TEXT = "Rebels shelled the old port. The army, in turn, shelled Goma. Rebels left the port."
EDGES = [0, 3, 6, 7, 14, 15, 19, 27, 28, 29, 37, 38, 48, 55, 56, 60, 62, 68, 78, 82]
"""Some cut a word, and some take in a space or a stop."""
MATCHERS = ["offsets", "exact", "no-punctuation", *(f"dice-tokens:{t}" for t in (0, 0.5, 0.8))]
PRF = ("precision", "recall", "f1")


@st.composite
def ranges(draw):
    """One range or two with a gap, short or across sentences."""
    first = draw(st.integers(0, len(EDGES) - 2))
    steps = draw(st.sampled_from([(1,), (1,), (2,), (3,), (6,), (1, 2, 3), (2, 4, 5)]))
    edges = sorted({EDGES[min(first + step, len(EDGES) - 1)] for step in (0, *steps)})
    parts = list(zip(edges[::2], edges[1::2], strict=False))
    return parts if all(TEXT[start:end].strip() for start, end in parts) else [(0, 6)]


def marked(parts):
    words = " … ".join(TEXT[start:end] for start, end in parts)
    return {"text": words, "start": parts[0][0], "end": parts[-1][1], "ranges": parts}


@st.composite
def two_sides(draw, things, field):
    """Both draw from one pool, so that they share much and repeat themselves."""
    pool = st.sampled_from(draw(st.lists(things, min_size=2, max_size=8)))
    documents = draw(st.sampled_from([1, 2, 9, 10, 12]))
    return [
        [
            {
                "doc_id": f"d{n}",
                "text": TEXT,
                field: draw(st.lists(pool, min_size=n == 0, max_size=5)),
            }
            for n in range(documents)
        ]
        for _ in range(2)
    ]


SPANS = st.fixed_dictionaries({"ranges": ranges(), "label": st.sampled_from("AB")})
WORDS = st.sampled_from(["Rebels", "the port", "old port", "shelled"]).map(lambda w: {"text": w})
VALUES = st.one_of(ranges().map(marked), WORDS)
ARGUMENTS = st.builds(lambda value, role: value | {"role": role}, VALUES, st.sampled_from("XY"))
TEMPLATES = st.fixed_dictionaries(
    {"type": st.sampled_from("PQ"), "arguments": st.lists(ARGUMENTS, min_size=1, max_size=3)}
)
EVENTS = st.builds(lambda template, trigger: template | {"trigger": trigger}, TEMPLATES, VALUES)


def shares(scores):
    return {metric: scores[metric] for metric in PRF}


def check_spans(first, second, matcher, model):
    options = {"matcher": matcher, "model": model}
    agreed = adjudica.agree(annotators={"a": first, "b": second}, **options)
    scored = adjudica.score_spans(gold={"a": first}, systems={"b": second}, **options)
    [pair], scores = agreed["annotator_pairs"], scored["systems"]["b"]
    assert pair["labelled"] == scores["overall"]
    assert agreed["labelled_f1"] == pair["labelled_f1"] == scores["overall"]["f1"]
    assert agreed["annotators"]["a"]["labelled_f1"] == scores["overall"]["f1"]
    assert shares(pair) == shares(scores["unlabelled"])
    assert {label: shares(row) for label, row in pair["labels"].items()} == {
        label: shares(row) for label, row in scores["labels"].items()
    }
    unit = "sentence" if len(first) < 10 else "document"
    assert agreed["interval_unit"] == scored["interval_unit"] == unit
    swapped = adjudica.score_spans(gold={"b": second}, systems={"a": first}, **options)
    assert swapped["systems"]["a"]["overall"]["f1"] == scores["overall"]["f1"]


@settings(max_examples=40)
@given(two_sides(SPANS, "spans"), st.sampled_from(MATCHERS))
def test_agree_and_score_are_equal_on_spans(sides, matcher):
    check_spans(*sides, matcher, "blank:en")


def test_agree_and_score_are_equal_on_heads(need_model):
    model = need_model("en_core_web_sm")
    matchers = st.sampled_from(["dice-heads:0.8", "dice-core-heads:0.5", "dice-top-heads:1"])

    @settings(max_examples=8)
    @given(two_sides(SPANS, "spans"), matchers)
    def check(sides, matcher):
        check_spans(*sides, matcher, model)

    check()


def assert_same_event_scores(pair, scores):
    assert {name: pair[name] for name in scores} == scores
    for name, criterion in pair["criteria"].items():
        expected = [scores[name][field] for field in ("f1", "matched", "gold", "predicted")]
        assert list(criterion.values()) == expected


@pytest.mark.parametrize(("events", "measure"), [(EVENTS, "trigger"), (TEMPLATES, "template")])
@settings(max_examples=40)
@given(st.data(), st.sampled_from([None, *MATCHERS]))
def test_agree_and_score_are_equal_on_events(events, measure, data, matcher):
    first, second = data.draw(two_sides(events, "events"))
    [pair] = adjudica.agree(annotators={"a": first, "b": second}, matcher=matcher)["coder_pairs"]
    scored = adjudica.score_events(gold={"a": first}, systems={"b": second}, matcher=matcher)
    assert list(pair["criteria"]) == [scored["measure"], "argument"] == [measure, "argument"]
    assert pair["interval_unit"] == scored["interval_unit"]
    assert_same_event_scores(pair, scored["systems"]["b"])
    if not matcher:
        swapped = adjudica.score_events(gold={"b": second}, systems={"a": first})
        assert swapped["systems"]["a"][measure]["f1"]["value"] == pair["f1"]["value"]


def test_agree_leaves_out_a_document_that_score_counts_as_empty():
    event = {"type": "P", "trigger": marked([(7, 14)]), "arguments": []}
    first = [{"doc_id": doc_id, "text": TEXT, "events": [event]} for doc_id in "de"]
    [pair] = adjudica.agree(annotators={"a": first, "b": first[:1]})["coder_pairs"]
    scores = adjudica.score_events(gold={"a": first}, systems={"b": first[:1]})["systems"]["b"]
    assert (pair["trigger"]["recall"]["value"], scores["trigger"]["recall"]["value"]) == (1, 0.5)


def test_agree_on_events_has_tables_by_type_and_role_under_a_matcher(cli, tmp_path):
    for name, start in (("a", 15), ("b", 19)):
        place = marked([(start, 27)]) | {"role": "Place"}
        event = {"type": "Attack", "trigger": marked([(7, 14)]), "arguments": [place]}
        (tmp_path / f"{name}.jsonl").write_text(json.dumps({"text": TEXT, "events": [event]}))
    arguments = "--annotator", "a=a.jsonl", "--annotator", "b=b.jsonl", "--model", "blank:en"
    report = json.loads(
        cli("agree", *arguments, "--matcher", "dice-tokens:0.8", "--format", "json").out
    )
    [pair] = report["coder_pairs"]
    assert (pair["roles"]["Place"]["matched"], pair["exact"]["roles"]["Place"]["matched"]) == (1, 0)
    shown = cli("agree", *arguments, "--matcher", "dice-tokens:0.8", "--full").out
    assert all(
        words in shown for words in ("By type", "Attack", "By role", "Place", "a and b, exact")
    )
    assert "--model is not used" in cli("agree", *arguments).err


def work(coder, document, what, kinds):
    """What a made-up coder marks. The two differ in labels, in edges and in what they miss."""
    places = [[(0, 6)], [(15 + 4 * (coder * document % 2), 27)], [(29, 37)], [(56, 60)], [(62, 68)]]
    kept = [n for n in range(5) if (n + document + coder) % 4 or n < 1]
    kind = [kinds[(n + coder * (document % 3 == n)) % 2] for n in range(5)]
    if what == "spans":
        return [marked(places[n]) | {"label": kind[n]} for n in kept]
    return [
        {
            "type": kind[n],
            "arguments": [
                marked(places[n]) | {"role": "source"},
                marked(places[n ^ 1] if n < 4 else [(78, 82)]) | {"role": "target"},
            ],
        }
        | ({} if kinds[0].isdigit() else {"trigger": marked([(7, 14) if n < 2 else (48, 55)])})
        for n in kept
    ]


CODINGS = {
    "spans": ("spans", ["A", "B"], {"labels": ["A", "B"]}),
    "roles": ("events", ["assault", "coerce"], {"ontology": "plover"}),
    "cameo": ("events", ["190", "042"], {}),
}


@pytest.fixture(params=[3, 11])
def documents(request):
    return request.param


def coded(tmp_path, scheme, documents):
    """Return a finished coding session, and each coder's export."""
    what, kinds, options = CODINGS[scheme]
    session = made(tmp_path / "coding", {f"d{n}": TEXT for n in range(documents)}, **options)
    exports = {}
    for number, coder in enumerate(("ann", "bo")):
        rows = [
            {
                "item": item.id,
                "verdict": "done",
                what: work(number, int(item.doc_id[1:]), what, kinds),
            }
            for item in session.items.values()
        ]
        adjudica.import_decisions(session.path, rows, judge=coder)
        exports[coder] = tmp_path / f"{coder}.jsonl"
        lines = map(json.dumps, adjudica.export(session.path, what, judge=coder))
        exports[coder].write_text("\n".join(lines))
    return session.path, exports


def test_a_coding_report_on_spans_equals_agree_and_score(tmp_path, documents):
    session, exports = coded(tmp_path, "spans", documents)
    [pair] = adjudica.report(session)["coder_pairs"]
    scored = adjudica.score_spans(gold={"ann": exports["ann"]}, systems={"bo": exports["bo"]})
    agreed = adjudica.agree(annotators=exports, matcher="offsets")
    assert 0 < pair["f1"]["value"] < 1
    assert pair["f1"] == agreed["labelled_f1"] == scored["systems"]["bo"]["overall"]["f1"]


@pytest.mark.parametrize("scheme", ["roles", "cameo"])
def test_a_coding_report_on_events_equals_agree_and_score(tmp_path, scheme, documents):
    session, exports = coded(tmp_path, scheme, documents)
    [pair] = adjudica.report(session)["coder_pairs"]
    assert 0 < pair["f1"]["value"] < 1
    assert [pair] == adjudica.agree(annotators=exports)["coder_pairs"]
    scored = adjudica.score_events(gold={"ann": exports["ann"]}, systems={"bo": exports["bo"]})
    assert scored["systems"]["bo"].items() <= pair.items()


def test_a_coding_report_on_cameo_equals_the_humans_f1_in_recall(tmp_path, documents):
    session, _ = coded(tmp_path, "cameo", documents)
    [pair], recall = adjudica.report(session)["coder_pairs"], adjudica.recall(gold=session)
    assert list(pair["criteria"]) == ["primary", "sentence", "document"]
    for name, criterion in pair["criteria"].items():
        assert criterion["f1"] == recall["criteria"][name]["human_f1"]


@pytest.mark.parametrize("scheme", CODINGS)
def test_a_curation_report_equals_score_on_its_gold(tmp_path, scheme, documents):
    _, exports = coded(tmp_path, scheme, documents)
    session, gold = tmp_path / "curation", tmp_path / "gold.jsonl"
    adjudica.new_curation(session, annotators=exports, judges=["eve"], seed=1)
    verdicts = [{"item": row["item"], "verdict": "1"} for row in adjudica.export(session, "items")]
    adjudica.import_decisions(session, verdicts, judge="eve")
    adjudica.export(session, "corpus", output=gold)
    report = adjudica.report(session)
    if scheme == "spans":
        scored = adjudica.score_spans(gold={"gold": gold}, systems=exports)["systems"]
        assert report["annotators"] == {name: scored[name]["overall"] for name in exports}
    else:
        scored = adjudica.score_events(gold={"gold": gold}, systems=exports)["systems"]
        assert report["events"] == scored
    assert all(0 < scores["f1"]["value"] < 1 for scores in report["annotators"].values())


def test_a_span_session_s_agreement_equals_agree(tmp_path, documents):
    _, exports = coded(tmp_path, "spans", documents)
    adjudica.new_spans(tmp_path / "pairs", annotators=exports, judges=["eve"], model="blank:en")
    reported = adjudica.report(tmp_path / "pairs")["corpus_agreement"]
    agreed = adjudica.agree(annotators=exports, model="blank:en")
    assert all(reported[name] == agreed[name] for name in ("f1", "labelled_f1", "exact_f1"))
    assert agreed["annotator_pairs"][0].items() <= reported["annotator_pairs"][0].items()


def test_cameo_events_agree_between_whole_texts_and_quoted_sentences():
    """One coder has offsets in the document, and the other has words in single sentences."""

    def dyad(code, source, target):
        arguments = [source | {"role": "source"}, target | {"role": "target"}]
        return {"type": code, "arguments": arguments}

    port, goma = marked([(15, 27)]), marked([(56, 60)])
    whole = [dyad("190", marked([(0, 6)]), port), dyad("190", marked([(29, 37)]), goma)]
    quoted = {
        TEXT[:28]: dyad("180", {"text": "Rebels"}, {"text": "the old port"}),
        TEXT[29:61]: dyad("190", {"text": "Goma"}, {"text": "The army"}),
    }
    annotators = {
        "a": [{"doc_id": "d", "text": TEXT, "events": whole}],
        "b": [{"doc_id": "d", "text": text, "events": [event]} for text, event in quoted.items()],
    }
    for order in (annotators, dict(reversed(annotators.items()))):
        [pair] = adjudica.agree(annotators=order)["coder_pairs"]
        counts = {name: (c["matched"], c["first"]) for name, c in pair["criteria"].items()}
        assert counts == {"primary": (1, 2), "sentence": (2, 2), "document": (1, 1)}
