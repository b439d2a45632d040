"""A span matcher in place of equality."""

import pytest

import adjudica
from adjudica import InputError
from adjudica.compare import matchers
from tests.core.analyses.score.scoring import TEXT, at, counts, event, record, score, triple

GOLD = [record(event("Attack", at("attacked"), Place=at("the old town of Goma")))]


def predicting(place, **more):
    return [record(event("Attack", at("attacked"), Place=place), **more)]


@pytest.mark.parametrize("place", [at("town of Goma"), "Town of Goma"])
@pytest.mark.parametrize(("threshold", "matched"), [("0.75", 1), ("0.8", 0)])
def test_dice_on_tokens_with_offsets_or_without(place, threshold, matched):
    found = score(GOLD, predicting(place), matcher=f"dice-tokens:{threshold}")["systems"]["mine"]
    assert triple(found["argument"]) == (matched, 1, 1)
    assert triple(found["exact"]["argument"]) == (0, 1, 1)


def test_disjoint_spans_and_words_that_are_not_there_never_match():
    for place in (at("Bukavu"), "the town"):
        assert counts(score(GOLD, predicting(place), matcher="dice-tokens:0"), "argument")[0] == 0


def test_no_punctuation():
    for words, matched in (("the old town of Goma.", 1), ("old town of Goma", 0)):
        result = score(GOLD, predicting(at(words)), matcher="no-punctuation")
        assert counts(result, "argument")[0] == matched


def test_a_match_moves_over_so_that_most_are_made():
    gold = [record(event("A", at("attacked"), X=[at("old town of"), at("of Goma")]))]
    system = [record(event("A", at("attacked"), X=[at("old town of"), at("the old")]))]
    assert counts(score(gold, system, matcher="dice-tokens:0.4"), "argument") == (2, 2, 2)


def test_templates_match_any_mention_in_part():
    gold = [record(event("attack", Who={"text": "Rebels", "aliases": ["two men"]}))]
    result = score(gold, [record(event("attack", Who="men"))], matcher="dice-tokens:0.6")
    assert counts(result, "template") == (2, 2, 2)


def test_heads(need_model):
    options = {"matcher": "dice-heads:1", "model": need_model("en_core_web_sm")}
    for words, matched in (("town of Goma", 1), ("the old", 0)):
        assert counts(score(GOLD, predicting(at(words)), **options), "argument")[0] == matched


def test_only_documents_in_doubt_are_parsed_and_tokens_need_no_model(monkeypatch):
    asked, parse = [], matchers.model_parses

    def noting(model, texts, progress):
        asked.append((model, list(texts)))
        return parse(model, texts, progress)

    monkeypatch.setattr(matchers, "model_parses", noting)
    gold = [*GOLD, {**GOLD[0], "doc_id": "apart"}]
    system = predicting(at("Goma")) + predicting(at("Bukavu"), doc_id="apart")
    score(gold, system, matcher="dice-tokens:0.5")
    assert asked == [("blank:en", ["d"])]


def test_stored_parses_give_the_tokens(tmp_path):
    words = ["Rebels", "attacked", "theoldtownofGoma", *TEXT[36:].split()]
    lines = (f"{n}\t{word}" + "\t_" * 8 + "\n" for n, word in enumerate(words, 1))
    (tmp_path / "d.conllu").write_text("".join(lines) + "\n")
    result = score(GOLD, predicting(at("Goma")), matcher="dice-tokens:1", parses=tmp_path)
    assert counts(result, "argument") == (1, 1, 1)


def test_text_is_asked_for_and_then_used():
    gold, system = [{**GOLD[0], "text": ""}], predicting(at("town of Goma"), text="")
    with pytest.raises(InputError, match="--documents"):
        score(gold, system, matcher="dice-tokens:0.5")
    result = score(gold, system, matcher="dice-tokens:0.5", documents={"d": TEXT})
    assert counts(result, "argument") == (1, 1, 1)


def test_a_span_session_stands_for_its_recommended_matcher(tmp_path):
    def marked(*words):
        return [{"doc_id": "d", "text": TEXT, "spans": [{**at(w), "label": "X"} for w in words]}]

    annotators = {
        "a": marked("old town of Goma", "Later the army"),
        "b": marked("town of Goma", "army attacked Bukavu"),
    }
    session = tmp_path / "spans"
    adjudica.new_spans(session, annotators=annotators, judges=["ann"], model="blank:en")
    with pytest.raises(InputError, match="no pair is judged yet"):
        score(GOLD, GOLD, matcher=session)
    verdicts = [
        {"item": row["item"], "verdict": "match" if "Goma" in row["a_text"] else "no_match"}
        for row in adjudica.export(session, "items")
    ]
    adjudica.import_decisions(session, [{**row, "judge": "ann"} for row in verdicts])
    best = adjudica.report(session)["recommended"]
    result = score(GOLD, predicting(at("old town of Goma")), matcher=str(session))
    assert result["matcher"] == f"{best['name']}:{best['threshold']:g}"
    assert counts(result, "argument") == (1, 1, 1)
