"""The tables of the span-matching paper, and the figures known for PolNeAR."""

import pytest

from adjudica.analyses.agree.spans import span_agreement
from adjudica.base.progress import silent
from adjudica.compare.corpus import SpanSources, read_and_pair
from adjudica.compare.matchers import Matcher, as_arrays
from adjudica.compare.pairs import words_on_basis
from adjudica.io.options import ReadOptions
from adjudica.reports.formats import to_json
from tests.core.tasks.spans.corpora import figures, judge, scored, session_of, sources, write_spans
from tests.support.reading import read_spans

# Table 5, from a threshold of 1 down to 0.
ON_HEADS = [79, 79, 82, 85, 89, 89, 70, 69, 67, 67, 66, 66, 62, 56, 54, 44, 39, 34, 34, 34, 28]
ON_TOKENS = [72, 80, 85, 85, 85, 85, 84, 84, 85, 74, 54, 51, 44, 44, 39, 36, 31, 31, 28, 28, 28]


def twentieths(column):
    """Dice values for 17 matches and 44 other pairs, such that a column of Table 5 results."""
    matches, others, before = [], [], 44
    for step, percent in zip(range(20, -1, -1), column, strict=True):
        agreements = round(percent * 0.61)
        (matches if agreements > before else others).extend([step] * abs(agreements - before))
        before = agreements
    # A match and another pair with the same Dice cancel out at every threshold.
    spare = [10] * (17 - len(matches))
    return matches + spare + others + spare


def overlapping(heads, tokens):
    """Two spans of 400 tokens and 20 heads each, which share so many twentieths of them."""
    both = ["H"] * heads + ["w"] * (20 * tokens - heads)
    own = ["H"] * (20 - heads) + ["w"] * (380 - len(both) + heads)
    text = " ".join(own + both + own)
    return text, {"start": 0, "end": 799}, {"start": len(text) - 799, "end": len(text)}


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder = tmp_path_factory.mktemp("paper")
    cases = [*map(overlapping, twentieths(ON_HEADS), twentieths(ON_TOKENS))]
    cases += [("a b", "a", "a")] * 44 + [("a b", "a", "b")] * 77
    texts, first, second = ({str(n): case[i] for n, case in enumerate(cases)} for i in range(3))
    spans = {"a": {n: [s] for n, s in first.items()}, "b": {n: [s] for n, s in second.items()}}
    session = session_of(folder, sources(folder, texts, spans))
    judge(session, lambda item: int(item.doc_id) < 17)
    return figures(session)


def test_table_3(study):
    assert study["pairs"] == {"identical": 44, "partial": 61, "disjoint": 77}
    assert study["judged"] == {"match": 17, "no_match": 44, "split": 0}


@pytest.mark.parametrize(("name", "column"), [("dice-heads", ON_HEADS), ("dice-tokens", ON_TOKENS)])
def test_table_5(study, name, column):
    found = [scored(study, name, step / 20)["score"]["value"] for step in range(20, -1, -1)]
    assert [round(100 * value) for value in found] == column


@pytest.mark.parametrize(
    ("name", "agreements", "full"), [("dice-heads", 54, 0.96), ("dice-tokens", 52, 0.95)]
)
def test_full_scores(study, name, agreements, full):
    found = scored(study, name, 0.8)
    assert (found["score"]["value"], found["score"]["n"]) == (pytest.approx(agreements / 61), 61)
    assert found["full_score"]["value"] == pytest.approx((agreements + 44 + 77) / 182)
    assert (round(found["full_score"]["value"], 2), found["full_score"]["n"]) == (full, 182)


def test_heads_are_recommended_but_their_lead_is_not_significant(study):
    best, duel = study["recommended"], study["heads_against_tokens"]
    assert (best["name"], best["threshold"]) == ("dice-heads", 0.8)
    assert duel["only_heads_right"] - duel["only_tokens_right"] == 2
    assert duel["p"] > 0.05
    assert len(study["mistakes"]) == 61 - 54


TRUMP = (
    "De Amerikaanse president Donald Trump heeft voor het eerst de Algemene Vergadering van de "
    "Verenigde Naties toegesproken"
)
BREACH = (
    "Er waren herhaaldelijke inbreuken die zwaar genoeg zijn om te spreken van een vertrouwensbreuk"
)
DUTCH = {
    "table-1-1": ("Trump geeft VN kritiek bij eerste speech", "Trump geeft VN kritiek"),
    "table-1-2": (BREACH, "Er waren herhaaldelijke inbreuken"),
    "table-1-3": (f"{TRUMP}.", TRUMP),
    "table-2": (TRUMP, "de Algemene Vergadering van de Verenigde Naties"),
}


def test_tables_1_and_2_in_dutch(tmp_path, need_model):
    texts = {name: f"{long.rstrip('.')}." for name, (long, _) in DUTCH.items()}
    spans = {who: {name: [DUTCH[name][i]] for name in DUTCH} for i, who in enumerate("ab")}
    given = SpanSources(write_spans(tmp_path, texts, spans), model=need_model("nl_core_news_md"))
    corpus = read_and_pair(given, silent)
    assert corpus.pairing.documents == list(DUTCH)
    markup = corpus.markups["table-2"]
    heads = [
        words_on_basis(markup.document, markup.mentions[who][0].tokens, "heads") for who in "ab"
    ]
    assert heads == [
        "president heeft Vergadering van Verenigde Naties toegesproken",
        "Vergadering van Verenigde Naties",
    ]
    overlaps = as_arrays(corpus.pairing.overlaps)
    assert Matcher.named("dice-heads:0.75").decide(overlaps).tolist()[2:] == [True, False]
    assert Matcher.named("no-punctuation").decide(overlaps).tolist() == [False, False, True, False]


@pytest.fixture
def polnear(shared):
    paths = {name: [shared / "spans" / "polnear" / name] for name in ("4b22", "5fec")}
    return SpanSources(paths, options=ReadOptions(labels=["Content"]), model="blank:en")


def test_polnear_on_tokens(polnear):
    [pair] = to_json(span_agreement(polnear, "exact"))["annotator_pairs"]
    assert pair["spans"] == {"4b22": 617, "5fec": 696}
    assert (pair["pairs"]["identical"], pair["pairs"]["partial"]) == (456, 149)
    assert pair["f1"]["value"] == pair["exact_f1"]["value"] == pytest.approx(2 * 456 / (617 + 696))


def test_polnear_on_characters(polnear, tmp_path):
    read = read_spans(polnear.annotators, (), polnear.options)
    for name, text in read.texts.items():
        paragraphs = ("".join(line.split()) for line in text.splitlines())
        lines = ("".join(f"{n}\t{c}\n" for n, c in enumerate(p, start=1)) for p in paragraphs if p)
        (tmp_path / f"{name}.conllu").write_text("\n".join(lines) + "\n")
    given = SpanSources(polnear.annotators, options=polnear.options, parses=tmp_path)
    [pair] = to_json(span_agreement(given, "exact"))["annotator_pairs"]
    assert (pair["pairs"]["identical"], pair["pairs"]["partial"]) == (448, 157)
    assert round(pair["exact_f1"]["value"], 3) == 0.682
