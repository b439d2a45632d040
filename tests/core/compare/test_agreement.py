from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec import to_builtins
from scipy.optimize import linear_sum_assignment

from adjudica.analyses.agree.spans import span_agreement
from adjudica.compare.agreement import TeamGraphs
from adjudica.compare.matchers import Matcher
from adjudica.compare.pairs import DocumentMentions, pair_up
from adjudica.model.document import Document
from adjudica.model.parse import Parse, Token
from adjudica.model.span import Span
from adjudica.reports.formats import to_json
from tests.core.tasks.spans.corpora import marked, sources

TEXT = "a b c d e f"


def compared(tmp_path, texts, spans, matcher="dice-tokens:0.5", **options):
    return to_json(span_agreement(sources(tmp_path, texts, spans, **options), matcher))


def in_memory(documents, matcher):
    """Each document is two collections of token sets, over three sentences of four tokens."""
    parse = Parse.of([[Token(n, n + 1, 0) for n in range(s, s + 4)] for s in (0, 4, 8)], False)
    built = {}
    for name, sides in enumerate(documents):
        spans = [[Span(tuple((n, n + 1) for n in sorted(s)), "") for s in own] for own in sides]
        by_name = dict(zip("ab", spans, strict=True))
        built[str(name)] = DocumentMentions(Document(str(name), "x" * 12, parse), by_name, False)
    pairing, _ = pair_up(["a", "b"], built, False)
    return to_builtins(
        TeamGraphs(pairing).agreement(Matcher.named(matcher)).annotator_pairs[0], enc_hook=float
    )


token_sets = st.sets(st.frozensets(st.integers(0, 11), min_size=1, max_size=5), max_size=6)


@given(token_sets, token_sets, st.sampled_from([0, 25, 50, 75]))
def test_pairs_and_matches_equal_brute_force(first, second, percent):
    found = in_memory([(first, second)], f"dice-tokens:0.{percent}")
    pairs = [*product(first, second)]
    near = [(a, b) for a, b in pairs if {n // 4 for n in a} & {n // 4 for n in b}]
    assert found["pairs"] == {
        "identical": sum(a == b for a, b in near),
        "partial": sum(a != b and bool(a & b) for a, b in near),
        "disjoint": sum(not a & b for a, b in near),
    }
    fits = [bool(a & b) and 200 * len(a & b) >= percent * (len(a) + len(b)) for a, b in pairs]
    matrix = np.reshape(fits, (len(first), len(second)))
    matches = matrix[linear_sum_assignment(matrix, maximize=True)].sum()
    assert found["matches"] == matches
    if first or second:
        f1 = pytest.approx(2 * matches / (len(first) + len(second)))
        assert found["f1"]["value"] == found["documents"]["0"]["f1"]["value"] == f1


@pytest.mark.parametrize("rate", [0.5, 0.9])
def test_intervals_cover_when_documents_differ(rate):
    random, covered = np.random.default_rng(1), 0
    for _ in range(200):
        # A span that is not matched has a disjoint counterpart, so F1 is the rate.
        misses = random.random((12, 3)) > random.beta(3 * rate, 3 * (1 - rate), (12, 1))
        documents = [([{0}, {4}, {8}], [{4 * n + int(m)} for n, m in enumerate(r)]) for r in misses]
        f1 = in_memory(documents, "exact")["f1"]
        covered += f1["low"] <= rate <= f1["high"]
    assert covered >= 0.93 * 200


def test_an_empty_document_counts_and_a_missing_one_does_not(tmp_path):
    texts = dict.fromkeys(["both", "empty", "bare", "lone"], TEXT)
    first = {"both": ["a b"], "empty": ["a"], "bare": [], "lone": ["a"]}
    data = compared(
        tmp_path, texts, {"x": first, "y": {"both": ["a b c"], "empty": [], "bare": []}}
    )
    [pair] = data["annotator_pairs"]
    assert [pair[name]["value"] for name in ("precision", "recall", "exact_f1")] == [1, 0.5, 0]
    f1 = {name: figures["f1"]["value"] for name, figures in pair["documents"].items()}
    assert f1 == {"bare": None, "both": 1, "empty": 0}
    assert pair["documents"]["empty"]["precision"]["reason"]
    assert [row["doc_id"] for row in data["set_aside"]] == ["lone"]
    assert data["diagnostics"][0]["message"].endswith("3 documents of 4, and does not have lone.")


def test_two_annotators_of_three_may_share_nothing(tmp_path):
    spans = {"x": {"d": ["a"], "e": ["a"]}, "y": {"d": ["a"]}, "z": {"e": ["b"]}}
    data = compared(tmp_path, {"d": TEXT, "e": TEXT}, spans)
    assert [pair["f1"]["value"] for pair in data["annotator_pairs"]] == [1, 0, None]
    assert data["f1"]["value"] == 0.5


@pytest.mark.parametrize(("same_label", "spans", "matches"), [(False, 2, 2), (True, 3, 1)])
def test_labels_count_only_on_request(tmp_path, same_label, spans, matches):
    first = marked(TEXT, "a b", "e f", label="P") + marked(TEXT, "a b", label="Q")
    second = marked(TEXT, "a b", "e f", label="Q")
    given = {"x": {"d": first}, "y": {"d": second}}
    [pair] = compared(tmp_path, {"d": TEXT}, given, same_label=same_label)["annotator_pairs"]
    assert (pair["spans"]["x"], pair["matches"]) == (spans, matches)
    assert {label: own["matches"] for label, own in pair["labels"].items()} == {"P": 0, "Q": 1}


def test_identical_spans_match_even_without_heads(tmp_path):
    data = compared(tmp_path, {"d": TEXT}, {who: {"d": ["a"]} for who in "xy"}, "dice-heads:1")
    assert data["f1"]["value"] == 1


def test_no_spans_at_all_leave_every_figure_undefined(tmp_path):
    data = compared(tmp_path, {"d": TEXT, "e": TEXT}, {"x": {"d": [], "e": ["a"]}, "y": {"d": []}})
    assert data["f1"]["value"] is None


def test_the_disjoint_pairs_of_a_text_without_stops_are_counted_and_not_listed(tmp_path):
    spans = [{"start": 2 * n, "end": 2 * n + 1} for n in range(1500)]
    data = compared(
        tmp_path, {"d": "a " * 1500}, {"x": {"d": spans}, "y": {"d": spans[:500] + spans[1000:]}}
    )
    assert data["f1"]["value"] == 0.8
    pairs = {"identical": 1000, "partial": 0, "disjoint": 1500 * 1000 - 1000}
    assert data["annotator_pairs"][0]["pairs"] == pairs
