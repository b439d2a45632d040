import random

import pytest

from adjudica.analyses.recall.coders import EVENTS_IN_SENTENCE
from adjudica.base.errors import InputError
from adjudica.io.options import ReadOptions
from tests.core.analyses.recall.coding import counts, row, scored, write
from tests.support.reading import file_at


def absolute(data, criterion="primary", gold="ann", system="sys"):
    return data["criteria"][criterion]["recall"][gold][system]["absolute"]


def test_each_looser_criterion_finds_more(tmp_path):
    place = {"source_start": 0, "source_end": 4}
    gold = [row(f"d{n}", **place) for n in range(5)]
    system = [
        row("d0"),
        row("d1", source="Syria", **place),
        row("d2", source="Syria"),
        row("d3", sentence=2),
        row("d4", "141"),
    ]
    data = scored(tmp_path, {"ann": gold}, {"sys": system})
    found = [counts(absolute(data, name)) for name in ("codes", "primary", "sentence", "document")]
    assert found == [(1, 5), (2, 5), (3, 5), (4, 5)]
    assert "source_proposed" in absolute(data, "proposed")["reason"]
    assert data["recall"]["ann"]["sys"]["relative"]["value"] is None
    assert data["human_f1"]["reason"] == "needs a second gold coder"


def test_related_codes_match_but_keep_their_own_rows(tmp_path):
    gold = [row("d1", "182"), row("d2", "190"), row("d3", "173")]
    data = scored(tmp_path, {"ann": gold}, {"sys": [row(f"d{n}", "193") for n in (1, 2, 3)]})
    codes = data["criteria"]["primary"]["codes"]
    values = {top: own["recall"]["ann"]["sys"]["absolute"]["value"] for top, own in codes.items()}
    assert values == {"17": 0, "18": 1, "19": 1}


def test_statements_and_gold_with_an_uncoded_actor_are_left_out(tmp_path):
    gold = [row(), row("d2", target=""), row("d3", "010"), row("d3", "013", sentence=2)]
    data = scored(tmp_path, {"ann": gold}, {"sys": gold})
    assert counts(absolute(data)) == (1, 1)
    assert data["rows"]["ann"]["lacking_an_actor"] == 1
    assert counts(absolute(scored(tmp_path, {"ann": gold}, {"sys": gold}, all_codes=True))) == (
        3,
        3,
    )


def test_only_the_proposing_system_is_scored_on_the_actors_that_it_coded_right(tmp_path):
    def corrected(doc_id, proposal):
        return row(doc_id, source="Army (Iraq)", source_proposed=proposal, target_proposed="Iran")

    gold = [corrected(f"d{n}", p) for n, p in enumerate(["Army (Iraq)", "army (iraq)", "Iraq", ""])]
    systems = {"sys": [row("d0"), row("d2")], "other": [row("d0")]}
    data = scored(tmp_path, {"ann": gold}, systems, proposer="sys")
    assert counts(absolute(data, "proposed")) == (1, 2)
    assert "those of sys" in absolute(data, "proposed", system="other")["reason"]
    assert "--proposer" in absolute(scored(tmp_path, {"ann": gold}, systems), "proposed")["reason"]


def test_relative_recall_is_undefined_over_zero(tmp_path):
    data = scored(tmp_path, {"ann": [row()], "bo": [row(code="141")]}, {"sys": [row()]})
    relative = data["recall"]["ann"]["sys"]["relative"]
    assert relative["value"] is None
    assert "found none" in relative["reason"]


def test_among_three_humans_relative_recall_is_over_the_mean_of_the_others(tmp_path):
    events = [row(f"d{n}") for n in range(10)]
    data = scored(tmp_path, {"a": events, "b": events[:2], "c": events[:6]}, {"sys": events[:3]})
    assert data["recall"]["a"]["sys"]["relative"]["value"] == pytest.approx(0.3 / 0.4)


def test_events_that_share_documents_widen_the_interval(tmp_path):
    def width(documents):
        gold = [row(f"d{n * documents // 200}", source=f"Actor {n}") for n in range(200)]
        figure = absolute(scored(tmp_path, {"ann": gold}, {"sys": gold[:100]}))
        return figure["high"] - figure["low"]

    assert width(10) > 3 * width(200)


def test_the_offsets_of_a_repeated_row_count_too(tmp_path):
    gold = [row(source_start=0, source_end=4), row(source_start=9, source_end=13)]
    system = [row(source="Syria", source_start=9, source_end=13)]
    assert counts(absolute(scored(tmp_path, {"ann": gold}, {"sys": system}))) == (1, 1)


def test_shuffling_changes_no_figure(tmp_path):
    chance = random.Random(4)
    actors = ["Iraq", "Army (Iraq)", "Rebel (Iraq)", "IRAQ", "Iran"]

    def made_up():
        start, code = chance.randrange(6), chance.choice(["051", "061", "070", "182", "190"])
        source, target, proposal = chance.choices(actors, k=3)
        more = {"source_proposed": proposal, "target_proposed": target}
        more |= {"source_start": start, "source_end": start + 4}
        return row(f"d{chance.randrange(20)}", code, source, target, chance.randint(1, 2), **more)

    def figures():
        ann, bo, system = (chance.sample(own, len(own)) for own in coders)
        data = scored(tmp_path, {"ann": ann, "bo": bo}, {"sys": system})
        return data | {"signature": None}

    coders = [[made_up() for _ in range(300)] for _ in range(3)]
    first = figures()
    assert 0 < absolute(first, "proposed")["value"] < 1
    assert figures() == first == figures()


def test_actor_codes_can_be_spelled_out_and_renamed(tmp_path):
    gold, system = [row(source="Israel", target="Persia")], [row(source="ISRMIL", target="IRN")]
    data = scored(tmp_path, {"ann": gold}, {"sys": system}, spell_actors=False)
    assert absolute(data)["value"] == 0
    assert any("no actor in common" in sentence for sentence in data["answer"])
    names = write(tmp_path / "names.csv", [{"actor": "Persia", "display": "Iran"}])
    data = scored(
        tmp_path, {"ann": gold}, {"sys": system}, spell_actors=True, actor_names=file_at(names)
    )
    assert (absolute(data)["value"], data["warnings"]) == (1, [])


def test_sentences_numbered_differently_are_refused_and_documents_settle_them(tmp_path):
    text = "Iraq visited Iran."
    coders = {"ann": [row(sentence=2, text=text)]}, {"sys": [row(sentence=3, text=text)]}
    with pytest.raises(InputError, match="different numbers to 1 of the 1 sentence"):
        scored(tmp_path, *coders)
    stated = scored(tmp_path, *coders, ReadOptions(sentence_bases={"": 1}))
    assert "different numbers" in stated["answer"][-1]
    assert "different numbers" in stated["methods"]
    documents = write(tmp_path / "documents.csv", [{"doc_id": "d1", "text": f"It rained. {text}"}])
    data = scored(tmp_path, *coders, ReadOptions(documents=documents))
    assert (absolute(data)["value"], data["warnings"]) == (1, [])


def test_quotations_of_different_length_are_warned_of(tmp_path):
    def quoting(*texts):
        return [row(f"d{n}", sentence="", text=text) for n, text in enumerate(texts)]

    gold = quoting("Iraq met Iran.", "It rained. Iraq met Iran.", "Iraq met Iran.")
    system = quoting("Iraq met Iran .", "Iraq met Iran .", "They talked .")
    data = scored(tmp_path, {"ann": gold}, {"sys": system})
    [warning] = data["warnings"]
    assert counts(absolute(data)) == (1, 3)
    assert "In 1 sentence of ann, sys quotes more or less" in warning


def test_a_crowded_sentence_is_refused(tmp_path):
    crowd = [row(source=f"Actor {n}") for n in range(EVENTS_IN_SENTENCE + 1)]
    with pytest.raises(InputError, match="sys has 501 events in one sentence of document d1"):
        scored(tmp_path, {"ann": [row()]}, {"sys": crowd})


def test_codes_are_spelt_out_where_only_one_side_has_them(tmp_path):
    gold, system = [row(source="Israel", target="Iran")], [row(source="ISRMIL", target="IRN")]
    data = scored(tmp_path, {"ann": gold}, {"sys": system})
    assert absolute(data)["value"] == 1
    assert "--no-spell-actors" in [notice.get("option") for notice in data["diagnostics"]]


def test_coders_who_share_documents_by_another_column_are_asked_about(tmp_path):
    gold = [row() | {"doc_id": f"g{n}", "story_no_id": f"s{n}"} for n in range(5)]
    system = [coded | {"doc_id": f"x{n}"} for n, coded in enumerate(gold)]
    with pytest.raises(InputError, match=r"(?s)share no document.*--column doc_id=story_no_id"):
        scored(tmp_path, {"ann": gold}, {"sys": system})
