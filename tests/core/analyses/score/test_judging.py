"""Precision corrected by the verdicts on what the gold did not match."""

import re
from pathlib import Path

import pytest
from msgspec import UNSET

import adjudica
from adjudica import InputError
from adjudica.reports.blocks import Report
from adjudica.reports.formats import render
from adjudica.session.study import load_study
from adjudica.tasks.events.report.summary import corrected_section, describe_corrections
from adjudica.tasks.events.scores.corrected import corrected_scores
from adjudica.tasks.kinds import open_session
from tests.core.analyses.score.scoring import at, event, record, score

DEMO = Path(adjudica.__file__).parent / "demo" / "roles_data"
FIRST = event("Attack", at("attacked"), Attacker=at("Rebels"))


@pytest.fixture
def session(tmp_path):
    return tmp_path / "unmatched"


def draw(session, gold, system=None, **options):
    return score(gold, system, session=session, **{"judges": ["ann"], "seed": 1, **options})


def judge(session, decide, name="ann"):
    """`decide` gives an item its verdict, the wrong arguments' texts, or None."""
    rows = []
    for item in adjudica.export(session, "items"):
        if isinstance(said := decide(item), list):
            texts = [each["text"] for each in item["arguments"]]
            wrong = ";".join(str(texts.index(text) + 1) for text in said)
            rows.append({"item": item["item"], "verdict": "incorrect", "wrong_arguments": wrong})
        elif said:
            rows.append({"item": item["item"], "verdict": said})
    adjudica.import_decisions(session, [{**row, "judge": name} for row in rows])
    return corrections(session)


def corrections(session):
    return corrected_scores(load_study(open_session(session)))


def written(found):
    return render(Report("", {}, [corrected_section(found)]), "markdown")


@pytest.fixture(params=["demo", "muc", "nested"])
def drawn(request, session):
    if request.param == "demo":
        systems = {name: DEMO / f"{name}.jsonl" for name in ("tagger", "prompted")}
        return draw(session, DEMO / "gold.jsonl", systems=systems)
    folder = request.getfixturevalue("shared") / "events"
    if request.param == "muc":
        systems = {name: folder / "muc4" / f"{name}_output.json" for name in ("ge", "nyu")}
        return draw(session, systems["ge"], systems=systems, per_code=30)
    gold = [
        record(FIRST, doc_id=path.stem, text="") for path in (folder / "bionlp_cg").rglob("*.txt")
    ]
    return draw(session, gold, folder / "bionlp_cg")


def each_correction(drawn, found):
    for name, own in found.systems.items():
        for measure in (drawn["measure"], "argument"):
            yield drawn["systems"][name][measure], getattr(own, measure)


def test_no_such_event_leaves_precision_as_it_was(drawn, session):
    for scored, each in each_correction(drawn, judge(session, lambda _: "incorrect")):
        assert each.corrected.value == each.uncorrected.value == scored["precision"]["value"]
        assert each.corrected.low <= each.corrected.value < each.corrected.high


def test_all_correct_gives_one_repeats_aside(drawn, session):
    for scored, each in each_correction(drawn, judge(session, lambda _: "correct")):
        assert each.uncovered == 0
        assert each.corrected.value == pytest.approx(1 - each.repeats / scored["predicted"])
        assert each.repeats < 0.1 * scored["predicted"]


def test_a_verdict_counts_only_for_what_was_unmatched(session):
    half = event("Attack", at("attacked"), Attacker=at("Rebels"), Place=[at("Goma"), at("town")])
    new = event("Die", at("died"), Victim=at("two men"), Place=at("Bukavu"))
    assert draw(session, [record(FIRST)], [record(half, new)])["items"] == 2
    found = judge(
        session, lambda item: ["Rebels", "town"] if item["code"] == "Attack" else "incorrect"
    )
    own = found.systems["mine"]
    assert (own.trigger.unmatched, own.trigger.corrected.value) == (1, 1 / 2)
    assert (own.argument.uncorrected.value, own.argument.corrected.value) == (1 / 5, 2 / 5)


def test_a_second_claim_to_one_gold_event_is_never_credited(session):
    again = event("Attack", at("attacked"), Attacker=at("Rebels"), Place=at("Goma"))
    assert draw(session, [record(FIRST)], [record(FIRST, again)])["items"] == 1
    own = judge(session, lambda _: "correct").systems["mine"]
    assert (own.trigger.corrected.value, own.trigger.repeats) == (1 / 2, 1)
    assert (own.argument.corrected.value, own.argument.repeats) == (2 / 3, 1)


@pytest.mark.parametrize("step", [1, -1])
def test_the_same_argument_in_another_event_is_a_claim_of_its_own(session, step):
    other = event("Attack", at("attacked", 1), Attacker=at("Rebels"))
    draw(session, [record(FIRST)], [record(*[other, FIRST][::step])])
    assert corrections(session).systems["mine"].argument.uncorrected.value == 1 / 2
    assert len(adjudica.export(session, "items")) == 1
    assert judge(session, lambda _: "correct").systems["mine"].argument.corrected.value == 1


def test_a_repeated_template_is_credited_once(session):
    new = event("death", Victim=["two men", "two men"])
    draw(session, [record(event("attack", Place="Goma"))], [record(new, new)])
    assert judge(session, lambda _: "correct").systems["mine"].template.corrected.value == 2 / 6


def test_unjudged_types_never_pass_for_judged(session):
    names = [str(number) for number in range(30)]
    wrong = event("Meet", at("Later")), event("Die", at("died"))
    draw(
        session,
        [record(FIRST, doc_id=n) for n in names],
        [record(FIRST, *wrong, doc_id=n) for n in names],
    )
    assert corrections(session).systems["mine"].trigger.corrected.reason == "no verdicts yet"
    found = judge(session, lambda item: item["code"] == "Die" and "correct")
    own = found.systems["mine"]
    assert own.provisional
    assert (own.trigger.judged, own.trigger.uncovered) == (30, 30)
    assert (own.trigger.corrected.value, own.trigger.corrected.high) == (None, 1)
    assert re.search(
        r"anything from 5\d.\d to 100.0% corrected so far", describe_corrections(found)[0]
    )
    done = judge(session, lambda item: item["code"] == "Meet" and "garbled").systems["mine"]
    assert not done.provisional
    assert done.trigger.corrected.value == pytest.approx(2 / 3)
    assert done.trigger.corrected.high < 0.9


def test_a_sample_stands_for_its_type_and_judges_share_the_credit(session):
    gold = [record(FIRST, doc_id=str(number)) for number in range(20)]
    system = [record(FIRST, event("Die", at("died")), doc_id=each["doc_id"]) for each in gold]
    systems = {"mine": system, "perfect": gold}
    result = draw(session, gold, systems=systems, per_code=4, judges=["ann", "bo"], double=1)
    assert result["items"] == 4
    judge(session, lambda _: "correct")
    found = judge(session, lambda _: "incorrect", "bo").systems
    assert found["mine"].trigger.corrected.value == 3 / 4
    assert found["perfect"].trigger.corrected == found["perfect"].trigger.uncorrected


def test_a_judge_reads_the_golds_text_where_the_system_has_none(session):
    draw(session, [record(FIRST)], [record(event("Die", "died"), text="")])
    assert adjudica.export(session, "items")[0]["text"].endswith("two men died.")


def test_nothing_to_judge_makes_no_session(session):
    with pytest.raises(InputError, match="nothing to judge"):
        draw(session, [record(FIRST)], [record(FIRST)])
    assert not session.exists()


def test_other_sessions_hold_no_correction(session):
    adjudica.new_events(session, systems={"mine": [record(FIRST)]}, judges=["ann"])
    assert corrections(session) is UNSET
    assert not corrected_section(UNSET).blocks
    assert "against_gold" not in "".join(p.read_text() for p in session.rglob("key*.json"))
