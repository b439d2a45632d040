"""What counts as a match, and what is said aloud."""

import json
import re
import shutil

import pytest

import adjudica
from adjudica import InputError
from tests.core.analyses.score.scoring import TEXT, at, counts, event, record, score, triple

FIRST = event("Attack", at("attacked"), Attacker=at("Rebels"), Place=at("the old town of Goma"))
SECOND = event("Attack", at("attacked", 1), Attacker=at("the army"), Place=at("Bukavu"))
GOLD = [record(FIRST, SECOND)]
ONE, TWO = TEXT[:37], TEXT[38:]


@pytest.mark.parametrize(
    ("file", "published"),
    [("dygie_muc_preds.out", 45.25), ("ge_output.json", 53.10), ("nyu_output.json", 32.95)],
)
def test_muc_gives_the_published_f1(shared, file, published):
    path = shared / "events" / "muc4" / file
    found = score(path, path)["systems"]["mine"]
    assert 100 * found["template"]["f1"]["value"] == pytest.approx(published, abs=0.5)
    assert "trigger" not in found


@pytest.mark.parametrize(
    "name", ["textee_casie.jsonl", "wikievents_dev.jsonl", "bionlp_cg", "phee/brat"]
)
def test_gold_finds_all_of_itself(shared, tmp_path, name):
    gold = shared / "events" / name
    found = score(gold, shutil.copytree(gold, tmp_path / "copy") if gold.is_dir() else gold)[
        "systems"
    ]["mine"]
    assert found["trigger"]["f1"]["value"] == found["argument"]["f1"]["value"] == 1


def test_a_trigger_needs_its_place_and_an_argument_does_not_need_its_trigger():
    result = score([record(FIRST)], [record({**FIRST, "trigger": at("attacked", 1)})])
    assert (counts(result, "trigger"), counts(result, "argument")) == ((0, 1, 1), (2, 2, 2))


def test_types_and_roles_must_be_equal_but_for_case():
    system = [record(event("ATTACK", at("attacked"), attacker=at("Rebels"), Target=at("Bukavu")))]
    found = score(GOLD, system)["systems"]["mine"]
    assert {role: triple(own) for role, own in found["roles"].items()} == {
        "Attacker": (1, 1, 2),
        "Place": (0, 0, 2),
        "Target": (0, 1, 0),
    }
    assert triple(found["types"]["Attack"]["trigger"]) == (1, 1, 2)
    assert found["roles"]["Place"]["precision"]["reason"] == "nothing was predicted"


def test_words_stand_in_for_offsets_within_their_own_record():
    right = record(event("Attack", "Attacked", Place="old town, of GOMA"), text=ONE)
    astray = record(event("Attack", "attacked", Attacker="Rebels"), text=TWO)
    result = score(GOLD, [right, astray])
    assert (counts(result, "trigger"), counts(result, "argument")) == ((2, 2, 2), (1, 2, 4))


def test_repeats_count_once_unless_the_text_has_room_for_them():
    assert counts(score(GOLD, [record(FIRST, FIRST), record(FIRST)]), "trigger") == (1, 1, 2)
    result = score(GOLD, [record(*[event("Attack", "attacked")] * 3)])
    assert counts(result, "trigger") == (2, 2, 2)
    assert result["counts"]["mine"]["set_aside"] == {"repeat": 1}


def test_a_repeated_template_is_a_false_one():
    template = event("attack", Place="Goma")
    assert counts(score([record(template)], [record(template, template)]), "template") == (2, 4, 2)


def test_another_mention_of_a_gold_entity_matches():
    gold = event("Attack", at("attacked"), Attacker={**at("Rebels"), "aliases": ["two men"]})
    system = event("Attack", at("attacked"), Attacker=[at("two men"), at("Rebels")])
    assert counts(score([record(gold)], [record(system)]), "argument") == (1, 2, 1)


def test_negation_is_not_compared():
    result = score([record(FIRST)], [record({**FIRST, "modifiers": ["Negation"]})])
    assert counts(result, "trigger") == (1, 1, 1)


def test_places_survive_tokenising_and_accents():
    gold, own = (
        "Cafe\u0301s (in Lome\u0301) were hit, twice.",
        "cafes ( in lome ) were hit , twice .",
    )
    truth = event(
        "A", at("hit", text=gold), X=at("(in Lome\u0301)", text=gold), Y=at("twice", text=gold)
    )
    found = event(
        "A", at("hit", text=own), X=at("( in lome )", text=own), Y=at("twice .", text=own)
    )
    roles = score([record(truth, text=gold)], [record(found, text=own)])["systems"]["mine"]["roles"]
    assert (roles["X"]["matched"], roles["Y"]["matched"]) == (1, 0)


def test_an_event_in_two_windows_that_overlap_counts_once():
    late = f"{TWO} The government has promised an inquiry."
    windows = [
        record(FIRST, SECOND),
        record(
            event(
                "Attack",
                at("attacked", text=late),
                Attacker=at("the army", text=late),
                Place=at("Bukavu", text=late),
            ),
            text=late,
        ),
    ]
    for gold, system in ((windows, GOLD), (windows[::-1], GOLD), (GOLD, windows)):
        result = score(gold, system)
        assert (counts(result, "trigger"), counts(result, "argument")) == ((2, 2, 2), (4, 4, 4))


def test_equal_sentences_with_other_numbers_are_two_places():
    twins = [record(FIRST, text=ONE, sentence_number=number) for number in (1, 5)]
    assert counts(score(twins, twins), "trigger") == (2, 2, 2)
    assert counts(score(twins, twins[1:]), "trigger") == (1, 1, 2)


def test_a_sentence_that_the_gold_lacks_matches_nothing():
    for trigger in (at("attacked", text=TWO), "attacked"):
        result = score([record(FIRST, text=ONE)], [record(event("Attack", trigger), text=TWO)])
        assert counts(result, "trigger") == (0, 1, 1)
        assert "1 event in text that" in result["warnings"][0]


def test_offsets_without_text_are_compared_by_sentence_number():
    def bare(number):
        return record(FIRST, text="", sentence_number=number)

    assert counts(score([bare(1), bare(2)], [bare(2), bare(3)]), "trigger") == (1, 2, 2)
    assert counts(score(GOLD, [record(SECOND, text="")]), "argument") == (2, 2, 4)


def test_documents_that_one_side_lacks_are_counted_aloud():
    gold = [*GOLD, record(FIRST, doc_id="missed")]
    result = score(gold, [*GOLD, record(FIRST, SECOND, doc_id="other")])
    assert counts(result, "trigger") == (2, 2, 3)
    account = result["counts"]["mine"]
    assert (account["documents_lacking"], account["documents_outside"]) == (1, 1)
    assert "lacks 1 of the gold's 2 documents (missed)" in result["warnings"][0]
    assert "Set aside: 2 events" in result["warnings"][1]


def test_the_option_offered_for_unshared_documents_works():
    unnamed = [{"text": TEXT, "events": [FIRST]}]
    with pytest.raises(InputError, match="--column doc_id=text"):
        score(GOLD, unnamed)
    assert counts(score(GOLD, unnamed, columns={"doc_id": "text"}), "trigger") == (1, 1, 2)
    renamed = [record(FIRST, doc_id="x", story="d")]
    with pytest.raises(InputError, match=r"gold has d; mine has x.*\n.*--column mine:doc_id=WHERE"):
        score(GOLD, renamed)
    assert counts(score(GOLD, renamed, columns={"mine:doc_id": "story"}), "trigger") == (1, 1, 2)


def test_a_system_without_triggers_is_scored_as_templates():
    result = score(GOLD, [record(event("Attack", Attacker="army", Place="Goma"))])
    assert (counts(result, "template"), counts(result, "argument")) == ((2, 3, 6), (1, 2, 4))
    assert "No event of mine has a trigger" in result["warnings"][0]


def test_another_scheme_of_types_is_pointed_out():
    result = score(GOLD, [record({**FIRST, "type": "Conflict.Attack"})])
    assert "Conflict.Attack against Attack" in result["warnings"][0]


def test_a_bad_line_is_named(tmp_path):
    (path := tmp_path / "mine.jsonl").write_text(json.dumps(GOLD[0]) + "\n{oops\n")
    result = score(GOLD, path)
    assert "mine.jsonl, line 2: not JSON" in result["warnings"][0]
    assert result["counts"]["mine"]["malformed"][0]["line"] == 2


def test_options_narrow_both_sides():
    gold = [record(FIRST, SECOND, event("Die", at("died")))]
    assert counts(score(gold, gold, exclude_codes=["die"]), "trigger") == (2, 2, 2)
    assert counts(score(gold, gold, first_sentences=1), "trigger") == (1, 1, 1)


def test_several_golds_are_parts_of_one():
    parts = {"dev": GOLD, "test": [record(FIRST, doc_id="e")]}
    systems = {"mine": [*GOLD, record(doc_id="e")]}
    assert counts(adjudica.score_events(gold=parts, systems=systems), "trigger") == (2, 2, 3)
    with pytest.raises(InputError, match="ann and bo both have d"):
        adjudica.score_events(gold={"ann": GOLD, "bo": GOLD}, systems=systems)


@pytest.mark.parametrize(
    ("options", "said"),
    [
        ({"judges": ["ann"]}, "go with --session"),
        ({"double": 0.5}, "go with --session"),
        ({"ontology": "plover"}, "--ontology is only for"),
        ({"documents": {"d": TEXT}}, "every record has its own text"),
        ({"sentence_bases": 0}, "no input numbers its sentences"),
        ({"each": "found"}, "--each finds nothing"),
        ({"roles": {"other:X": "x"}}, "no input is named 'other'"),
        ({"exclude_codes": ["Atack"]}, "there is no type 'atack'"),
        ({"matcher": "dice"}, "Or name a session"),
        ({"matcher": "dice-heads:0.8", "model": "blank:en"}, "needs syntactic heads"),
        ({"systems": {"gold": GOLD}}, "names both"),
        ({"systems": {}}, "Give --system"),
    ],
)
def test_refusals(options, said):
    with pytest.raises(InputError, match=re.escape(said)):
        score(GOLD, GOLD, **options)


def test_comparisons_count_ties_and_correct_for_pairs():
    gold = [record(FIRST, doc_id=str(number)) for number in range(8)]
    silent = [record({**FIRST, "type": "Meet"}, doc_id=each["doc_id"]) for each in gold]
    result = score(gold, systems={"a": gold, "b": gold, "c": silent})
    found = {
        tuple(c["systems"]): c["f1"] for c in result["comparisons"] if c["measure"] == "trigger"
    }
    assert found["a", "b"]["p"] == found["a", "b"]["p_holm"] == 1
    assert found["a", "c"]["difference"]["value"] == 1
    assert (found["a", "c"]["p"], found["a", "c"]["p_holm"]) == pytest.approx((2 / 256, 6 / 256))


def test_the_words_of_a_type_or_role_may_be_joined_in_any_way():
    gold = [record(event("Conflict:Attack", at("attacked"), **{"Led-By": at("Rebels")}))]
    system = [record(event("conflict.attack", at("attacked"), led_by=at("Rebels")))]
    found = score(gold, system)["systems"]["mine"]
    assert triple(found["types"]["Conflict:Attack"]["trigger"]) == (1, 1, 1)
    assert triple(found["roles"]["Led-By"]) == (1, 1, 1)


def test_codes_that_lost_their_zeros_are_restored():
    def coded(*codes):
        return [record(*(event(code, at("attacked", n)) for n, code in enumerate(codes)))]

    [warning] = score(coded("042", "190"), coded(42, 190))["warnings"]
    assert "saved as numbers (42 for 042)." in warning


def test_under_ten_documents_sentences_are_the_unit():
    sentence = "Rebels attacked Goma. "

    def attacks(text, skipped):
        found = (at("attacked", n, text) for n in range(text.count("attacked")) if n not in skipped)
        return [event("Attack", trigger) for trigger in found]

    long = sentence * 30
    joined = score(*([record(*attacks(long, s), text=long)] for s in ((), range(0, 30, 3))))
    apart = score(
        [record(*attacks(sentence, ()), text=sentence, doc_id=n) for n in range(30)],
        [record(*attacks(sentence, [n % 3]), text=sentence, doc_id=n) for n in range(30)],
    )
    assert (joined["interval_unit"], apart["interval_unit"]) == ("sentence", "document")
    assert counts(joined, "trigger") == (20, 20, 30)
    assert joined["systems"] == apart["systems"]


@pytest.mark.parametrize(
    ("source", "matched"),
    [("the army", 1), ("Military (Congo)", 1), ("Rebels", 0), ({"code": "Rebel (Congo)"}, 0)],
)
def test_a_coded_actor_matches_its_code_or_its_words(tmp_path, source, matched):
    def export(name, actor):
        row = record(event("190", source=at("the army") | actor), codes=[])
        del row["events"][0]["trigger"]
        (tmp_path / name).write_text(json.dumps(row))
        return tmp_path / name

    gold = export("gold.jsonl", {"code": "Military (Congo)"})
    is_coded = isinstance(source, dict)
    system = export("mine.jsonl", source) if is_coded else [record(event("190", source=source))]
    assert counts(score(gold, system), "argument") == (matched, 1, 1)
    assert counts(score(system, gold), "argument") == (matched, 1, 1)
