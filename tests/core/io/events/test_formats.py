import zipfile

import pytest

from adjudica.base.errors import InputError
from adjudica.io.common.tokens import DetokenizedText, join_words
from tests.core.io.events.samples import TEXT, claims, events, lines, plain, read

TOKENS = ["Rebels", "shelled", "Goma", "-LRB-", "DRC", "-RRB-", "."]
JOINED = "Rebels shelled Goma (DRC)."
CLAIM = ("Attack", "shelled", [("Place", "Goma (DRC)")])


@pytest.mark.parametrize(
    ("tokens", "text"),
    [
        ("a pre ##con ##dition , he said .", "a precondition, he said."),
        ("a \" fair trial \" and `` more ''", 'a "fair trial" and "more"'),
        (
            "peru ' s cease - fire is n't the rebels ' idea",
            "peru's cease-fire isn't the rebels' idea",
        ),
        ("$ 15 , 000 or 3 . 5 % in the u . s . army", "$15,000 or 3.5% in the u.s. army"),
        ("in 1989 . 5 died", "in 1989. 5 died"),
        ("叛军 炮击 戈马 。", "叛军炮击戈马。"),
    ],
)
def test_tokens_are_joined_for_reading(tokens, text):
    assert join_words(tokens) == text


def test_words_that_differ_from_their_tokens_get_no_span():
    assert DetokenizedText(TOKENS).place(1, 2, "bombed") == ("bombed", None)


@pytest.mark.parametrize(
    "fields",
    [
        {
            "entity_mentions": [{"id": "e", "start": 2, "end": 6}],
            "event_mentions": [
                {
                    "event_type": "Attack",
                    "trigger": {"start": 1, "end": 2, "text": "shelled"},
                    "arguments": [{"entity_id": "e", "role": "Place"}],
                }
            ],
        },
        {
            "graph": {
                "entities": [[0, 1, "PER", "NOM", 1.0], [2, 6, "GPE", "NAM", 1.0]],
                "triggers": [[1, 2, "Attack", 0.5]],
                "roles": [[0, 1, "Place", 0.4]],
            }
        },
        {"events": [{"trigger": [1, 2, "Attack", "x"], "arguments": [[2, 6, "Place", "x"]]}]},
    ],
)
def test_oneie_and_its_kin(tmp_path, fields):
    record = {"doc_id": "d", "sent_id": "d-4", "tokens": TOKENS, **fields}
    [parsed], _ = read(lines(tmp_path / "a.json", record))
    assert (parsed.document.id, parsed.sentence_number, parsed.document.text) == ("d", 4, JOINED)
    [event] = parsed.document.events
    assert (plain(event), event.arguments[0].span.extent) == (CLAIM, (15, 25))


def test_dygie_gives_each_side_its_own_and_never_gold_for_a_prediction(tmp_path):
    gold = {"doc_key": "d", "sentences": [["Hi", "."], TOKENS]}
    gold["events"] = [[], [[[3, "Attack"], [4, 7, "Place"]]]]
    both = gold | {"predicted_events": [[], [[[3, 3, "Die", 9.1, 0.8]], [[99, "Die", 1, 1]]]]}
    path = lines(tmp_path / "a.jsonl", both, gold)
    assert claims(path, side="gold") == [CLAIM] * 2
    (first, second), context = read(path)
    assert [(event.type, event.score) for event in first.document.events] == [("Die", 0.8)]
    assert second.document.events == ()
    assert first.document.parse.starts == [0, 4]
    assert "outside the 9 tokens" in context.rejected[0].reason


def test_a_muc_filler_is_one_argument_in_the_words_of_the_text(tmp_path):
    gold = {"incident_type": "attack / bombing", "Target": [["us embassy", "em ##bassy"]]}
    record = {"doctext": "the u . s . em ##bassy fell .", "gold_templates": [gold]}
    record["pred_templates"] = [{"incident_type": "*", "Target": []}]
    path = lines(tmp_path / "a.out", {"30001": record})
    assert claims(path) == [("*", None, [])]
    [parsed], _ = read(path, side="gold")
    [event] = parsed.document.events
    assert (parsed.document.id, parsed.document.text) == ("30001", "the u.s. embassy fell.")
    assert plain(event) == ("attack / bombing", None, [("Target", "u.s. embassy")])
    assert event.arguments[0].aliases == ("embassy",)


def test_gtt_gold_keeps_its_offsets(tmp_path):
    template = {"incident_type": "attack", "Target": [[["Goma", 15], ["the town", 40]]]}
    [event] = events(
        lines(tmp_path / "a.json", {"docid": "T", "doctext": TEXT, "templates": [template]})
    )
    assert (event.arguments[0].span.extent, event.arguments[0].aliases) == ((15, 19), ("the town",))


def test_langextract(tmp_path):
    parsed = {
        "extraction_class": "attack",
        "extraction_text": "shelled",
        "char_interval": {"start_pos": "n/a"},
    }
    parsed["attributes"] = {"place": ["Goma", "Sake"], "dead": 3, "when": None}
    path = lines(
        tmp_path / "a.jsonl", {"document_id": "doc_1", "text": TEXT, "extractions": [parsed]}
    )
    assert claims(path) == [
        ("attack", "shelled", [("place", "Goma"), ("place", "Sake"), ("dead", "3")])
    ]
    assert read(path, columns={"doc_id": "text"})[0][0].document.id.startswith("text-")


def test_plover(tmp_path):
    record = {"id": "p1", "event": "ASSAULT", "eventText": "Rebels Goma", "text": TEXT}
    record |= {"source": [{"actorText": "Rebels"}, {"code": "COD", "sector": "MIL"}], "target": ""}
    header = {"event": "DOCUMENT", "eventText": "About this file"}
    [event] = events(lines(tmp_path / "a.txt", [header, record | {"eventLoc": {"name": "Goma"}}]))
    assert plain(event)[2] == [("source", "Rebels"), ("source", "CODMIL"), ("location", "Goma")]
    assert event.trigger.span.ranges == ((0, 6), (15, 19))


def gdelt_row(width):
    cells = {0: "1", 1: "20200102", 2: "202001", 3: "2020", 5: "USA", 6: "OBAMA", 15: "IRQ"}
    cells |= {26: "042", width - 1: "http://example.org/a,b"}
    return "\t".join(cells.get(place, "") for place in range(width))


@pytest.mark.parametrize("width", [58, 61])
def test_gdelt_as_it_is_downloaded(tmp_path, width):
    with zipfile.ZipFile(path := tmp_path / "1.export.CSV.zip", "w") as archive:
        archive.writestr("1.export.CSV", f"{gdelt_row(width)}\ncut\n{gdelt_row(width)}\n")
    records, context = read(path)
    assert {record.document.id for record in records} == {"http://example.org/a,b"}
    assert claims(path) == [("042", None, [("source", "OBAMA"), ("target", "IRQ")])] * 2
    assert [rejection.line for rejection in context.rejected] == [2]


def test_gdelt_without_urls_says_so(tmp_path):
    with pytest.raises(InputError, match="before April 2013"):
        read(lines(tmp_path / "1990.csv", gdelt_row(57)))


ENTITIES = "T1\tGroup 0 6\tRebels\nT2\tPlace 15 19\tGoma\n"
EVENTS = (
    "T3\tAttack 7 14\tshelled\nE2\tCause:T1 Theme:E1\nE1\tAttack:T3 Theme:T1 Theme2:T2 Arg1:T2\n"
    "M1\tNegation E1\nA2\tSeverity E1 High\n"
)


@pytest.mark.parametrize("mark", ["", "\ufeff"])
@pytest.mark.parametrize("given", ["", "d.a1", "d.a2"])
def test_bionlp_events_nest_and_keep_their_marks(tmp_path, given, mark):
    shifted = (
        EVENTS.replace("7 14", "8 15"),
        ENTITIES.replace("0 6", "1 7").replace("15 19", "16 20"),
    )
    second, first = shifted if mark else (EVENTS, ENTITIES)
    for ending, content in {"txt": mark + TEXT, "a1": first, "a2": second}.items():
        (tmp_path / f"d.{ending}").write_text(content, encoding="utf-8")
    outer, inner = events(tmp_path / given)
    assert plain(inner)[2] == [("Theme", "Rebels"), ("Theme", "Goma"), ("Arg1", "Goma")]
    assert (inner.modifiers, inner.trigger.span.extent) == (("Negation", "Severity: High"), (7, 14))
    assert (outer.arguments[0].nested, outer.arguments[0].text) == (inner, "shelled")


def test_brat_sets_aside_an_event_that_points_nowhere_or_to_itself(tmp_path):
    bad = "E3\tX:T3 Theme:T9\nE4\tX:T3 Theme:E4\n"
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.writestr("all/d.ann", (ENTITIES + EVENTS + bad).replace("\n", "\r\n"))
        archive.writestr("all/d.txt", TEXT)
    [record], context = read(path)
    assert (record.document.id, len(record.document.events)) == ("d", 2)
    assert [rejection.line for rejection in context.rejected] == [8, 9]


def test_predictions_without_their_entities_name_the_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"no \.a1 file"):
        read(lines(tmp_path / "d.a2", EVENTS))


@pytest.mark.parametrize(
    ("name", "records", "count", "arguments"),
    [
        ("muc4/dygie_muc_preds.out", 200, 138, None),
        ("muc4/ge_output.json", 200, 220, None),
        ("muc4/nyu_output.json", 200, 287, None),
        ("textee_casie.jsonl", 40, 265, 751),
        ("wikievents_dev.jsonl", 3, 70, 85),
        ("phee/brat", 20, 22, None),
        ("bionlp_cg", 8, 240, None),
        ("PLOVER_GSR_CAMEO.txt", 322, 322, None),
        ("gdelt2_events.csv", 100, 100, None),
        ("langextract_results.jsonl", 1, 10, None),
        ("accent_nyt.csv", 200, 200, 353),
        ("petrarch2_phoenix_nyt.tsv", 657, 657, None),
        ("petrarch2_evts.test.txt", 68, 68, None),
        ("icews_events.2018.sample.tab", 3705, 3705, None),
        ("derived_gsr_cameo.tsv", 318, 318, None),
    ],
)
def test_public_files_give_their_counts(shared, name, records, count, arguments):
    parsed, context = read(shared / "events" / name)
    all_events = [event for record in parsed for event in record.document.events]
    assert (len(parsed), len(all_events), context.rejected) == (records, count, [])
    assert arguments in (None, sum(len(event.arguments) for event in all_events))


def test_public_gold_and_marks(shared):
    assert len(events(shared / "events/muc4/nyu_output.json", side="gold")) == 201
    assert sum(len(event.modifiers) for event in events(shared / "events/bionlp_cg")) == 17


def test_rams_counts_tokens_across_sentences_and_may_have_predictions(tmp_path):
    record = {
        "doc_key": "d",
        "sentences": [["Rebels", "came", "."], ["They", "shelled", "east", "Goma", "."]],
        "evt_triggers": [[4, 4, [["conflict.attack.n/a", 1.0]]]],
        "gold_evt_links": [[[4, 4], [0, 0], "evt011arg01attacker"]],
        "predictions": [[[4, 4], [5, 6, "target", 0.9]]],
    }
    path, event = lines(tmp_path / "a.jsonlines", record), ("conflict.attack.n/a", "shelled")
    assert claims(path, side="gold") == [(*event, [("attacker", "Rebels")])]
    assert claims(path) == [(*event, [("target", "east Goma")])]
    with pytest.raises(InputError, match='need the "sentences"'):
        claims(lines(path, {"doc_key": "d", "predictions": record["predictions"]}))


def test_each_trigger_of_an_omnievent_event_is_an_event(tmp_path):
    argument = {"role": "Target", "mentions": [{"mention": "Goma", "position": [15, 19]}]}
    triggers = [
        {"trigger_word": "shelled", "position": [7, 14], "arguments": [argument]},
        {"trigger_word": "Rebels", "position": [0, 6]},
    ]
    record = {"id": "d", "text": TEXT, "events": [{"type": "Attack", "triggers": triggers}]}
    path = lines(tmp_path / "a.jsonl", record)
    assert claims(path) == [("Attack", "shelled", [("Target", "Goma")]), ("Attack", "Rebels", [])]
    assert events(path)[0].arguments[0].span.extent == (15, 19)


def test_oneies_training_results_have_both_sides_of_a_documents_sentence(tmp_path):
    gold = {
        "entities": [[2, 3, "GPE", "NAM", 1.0]],
        "triggers": [[1, 2, "Attack", 1.0]],
        "roles": [[0, 0, "Place", 1.0]],
    }
    pred = {"entities": [], "triggers": [[0, 1, "Meet", 0.5]], "roles": []}
    record = {
        "sent_id": "a-b-3",
        "tokens": ["Rebels", "shelled", "Goma"],
        "gold": gold,
        "pred": pred,
    }
    path = lines(tmp_path / "result.test.json", record)
    assert claims(path) == [("Meet", "Rebels", [])]
    assert claims(path, side="gold") == [("Attack", "shelled", [("Place", "Goma")])]
    assert [(r.document.id, r.sentence_number) for r in read(path)[0]] == [("a-b", 3)]
