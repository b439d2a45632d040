import gzip
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adjudica.base.errors import InputError
from adjudica.io.common.events import EventContext
from adjudica.io.events.reading import read_events
from adjudica.io.options import ReadOptions
from tests.core.io.events.samples import TEXT, claims, events, lines, plain, read

EVENT = {"type": "Attack", "trigger": "shelled", "arguments": {"Attacker": "Rebels"}}
BARE = {"trigger": "shelled", "arguments": {"Attacker": "Rebels"}}
RECORD = {"doc_id": "d1", "text": TEXT, "events": [EVENT]}
CLAIM = ("Attack", "shelled", [("Attacker", "Rebels")])


@pytest.mark.parametrize(
    "record",
    [
        RECORD,
        RECORD | {"events": [EVENT | {"arguments": [{"role": "Attacker", "text": " Rebels"}]}]},
        RECORD | {"events": [EVENT | {"arguments": [{"role": "Attacker", "start": 0, "end": 6}]}]},
        RECORD | {"events": [EVENT | {"arguments": {"Attacker": ["Rebels"], "Place": None}}]},
        RECORD | {"events": [EVENT | {"arguments": [{"Attacker": "Rebels"}], "score": "high"}]},
        RECORD | {"events": [EVENT | {"type": None, "event_type": "Attack"}]},
        RECORD | {"events": [EVENT | {"arguments": None, "args": EVENT["arguments"]}]},
        RECORD | {"events": f"Here it is:\n```json\n{json.dumps([EVENT])}\n```"},
        RECORD | {"events": json.dumps({"events": [EVENT]})},
        RECORD | {"events": EVENT},
        RECORD | {"events": [], "predicted_events": [EVENT]},
        RECORD | {"events": {"Attack": [BARE], "Meet": []}},
        RECORD | {"events": [EVENT | {"trigger": None, "trigger_word": "shelled"}]},
        RECORD | {"events": [BARE | {"trigger": {"text": "shelled", "type": "Attack"}}]},
        RECORD | {"events": [EVENT | {"arguments": [{"role": "Attacker", "span": [0, 6]}]}]},
        RECORD | {"events": [EVENT | {"arguments": {"Attacker": {"argument_text": "Rebels"}}}]},
        {"doc_id": "d1", "text": TEXT, **EVENT},
        {"id": "d1", "events": [EVENT]},
    ],
)
@pytest.mark.parametrize("copies", [1, 2])
def test_loose_forms_give_the_same_event(tmp_path, record, copies):
    path = lines(tmp_path / "a.jsonl", *[record] * copies)
    assert claims(path) == [CLAIM] * copies
    assert read(path)[0][0].document.id == "d1"


WORDS = st.sampled_from(["Rebels", " Goma", "Goma.", "", "N/A", "elsewhere"])
OFFSET = st.none() | st.integers(-5, 25) | st.sampled_from([0, 6, 14, 15, 19, 20])
MENTION = st.fixed_dictionaries({"text": WORDS, "start": OFFSET, "end": OFFSET})
ARGUMENTS = st.lists(MENTION.map(lambda value: value | {"role": "R"})) | st.dictionaries(
    st.sampled_from("AB"), st.none() | WORDS | st.lists(WORDS)
)


@given(st.none() | WORDS | MENTION, ARGUMENTS, st.sampled_from([TEXT, ""]))
def test_either_name_of_the_id_gives_the_same_events(tmp_path_factory, trigger, arguments, text):
    event = {"type": "T", "trigger": trigger, "arguments": arguments, "score": 0.5}
    records = [{key: "d", "text": text, "events": [event]} for key in ("doc_id", "id")]
    by_doc_id, by_id = events(lines(tmp_path_factory.mktemp("ids") / "a.jsonl", *records))
    assert by_doc_id == by_id


def test_offsets_that_miss_their_words_give_no_span(tmp_path):
    triggers = [{"text": "shelled", "start": start, "end": start + 7} for start in (7, 8)]
    record = RECORD | {"events": [EVENT | {"trigger": value} for value in triggers]}
    right, wrong = events(lines(tmp_path / "a.jsonl", record))
    assert (right.trigger.span.extent, wrong.trigger.span) == ((7, 14), None)


def test_a_bad_line_or_event_costs_only_itself(tmp_path):
    mixed = RECORD | {"events": [EVENT, {"type": "X", "arguments": ["Goma"]}]}
    path = lines(tmp_path / "a.jsonl", '{"doc_id": "d', RECORD, "", mixed, {"events": []}, RECORD)
    records, context = read(path)
    assert [(record.line, len(record.document.events)) for record in records] == [
        (2, 1),
        (4, 1),
        (6, 1),
    ]
    reasons = [(line, reason.partition(":")[0]) for _, line, reason in context.rejected]
    assert reasons == [(1, "not JSON"), (4, "malformed event"), (5, "no document")]


def test_a_mostly_bad_file_is_refused_at_its_first_fault(tmp_path):
    with pytest.raises(InputError, match=r"line 2: not JSON.*2 of 3"):
        read(lines(tmp_path / "a.jsonl", RECORD, "{", "}"))


def test_lines_that_are_not_wanted_are_not_parsed(tmp_path):
    records, context = read(lines(tmp_path / "a.jsonl", RECORD, "{bad", RECORD), only={3})
    assert ([record.place for record in records], context.rejected) == ([3], [])


def test_documents_without_events_count_however_many_come_first(tmp_path):
    empty = [{"doc_id": number, "text": TEXT} for number in range(300)]
    records, _ = read(lines(tmp_path / "a.jsonl", *empty, RECORD))
    assert [len(record.document.events) for record in records] == [0] * 300 + [1]


def test_a_text_is_the_same_document_however_it_is_spaced(tmp_path):
    texts = ["Rebels shelled Goma (DRC).", "rebels shelled goma -LRB- DRC -RRB- .", TEXT]
    records, _ = read(lines(tmp_path / "a.jsonl", *({"text": t, "events": []} for t in texts)))
    first, second, third = (record.document.id for record in records)
    assert first == second != third
    assert len(first) == len("text-") + 12


def test_any_wrapping_gives_the_events_with_their_lines(tmp_path):
    (array := tmp_path / "a.out").write_text(json.dumps([RECORD, RECORD], indent=1))
    (wrapped := tmp_path / "b.json").write_text(json.dumps({"v": 1, "data": [RECORD, RECORD]}))
    (packed := tmp_path / "c.jsonl.gz").write_bytes(gzip.compress(wrapped.read_bytes()))
    assert claims(array) == claims(wrapped) == claims(packed) == [CLAIM] * 2
    starts = [n for n, line in enumerate(array.read_text().split("\n"), 1) if line == " {"]
    assert [record.line for record in read(array)[0]] == starts


@pytest.mark.parametrize("body", ["{0}\n// checked\n{0},", "[\n{0},\n{0}\n]"])
def test_json_pasted_from_a_chat_reads_as_clean(tmp_path, body):
    path = lines(tmp_path / "a.txt", "```json", body.format(json.dumps(RECORD)), "```")
    assert (claims(path), read(path)[1].rejected) == ([CLAIM] * 2, [])


def test_half_an_emoji_is_replaced(tmp_path):
    record = RECORD | {"text": f"{TEXT} \ud83d"}
    assert read(lines(tmp_path / "a.jsonl", record, record))[0][0].document.text[-1] == "\ufffd"


def test_arguments_under_other_keys_are_not_dropped_in_silence(tmp_path):
    path = lines(tmp_path / "a.jsonl", RECORD | {"events": [{"type": "Attack", "by": "Rebels"}]})
    with pytest.raises(InputError, match=r"by would go unread.\n.*--role by=by"):
        read(path)
    assert claims(path, roles={"Attacker": "by"}) == [("Attack", None, [("Attacker", "Rebels")])]


def test_a_column_overrides_the_id_or_is_meant_for_another_file(tmp_path):
    path = lines(tmp_path / "a.jsonl", *[RECORD | {"meta": {"story": 7}}] * 2)
    assert read(path, columns={"doc_id": "meta.story"})[0][0].document.id == "7"
    assert read(path, columns={"doc_id": "aid", "code": "Event Code"})[0] == read(path)[0]


def test_a_folder_gives_its_files_in_turn_with_places_that_find_them_again(tmp_path):
    for name in "ab":
        lines(tmp_path / f"{name}.jsonl", RECORD | {"doc_id": name}, RECORD)
    records, _ = read(tmp_path)
    assert [record.document.id for record in records] == ["a", "d1", "b", "d1"]
    assert read(tmp_path, only={records[2].place})[0] == [records[2]]


@pytest.mark.parametrize("arguments", [{"Cause": EVENT}, [{"role": "Cause", "event": EVENT}]])
def test_an_event_may_fill_a_role(tmp_path, arguments):
    outer = {"type": "Flee", "arguments": arguments}
    [event] = events(lines(tmp_path / "a.jsonl", RECORD | {"events": [outer]}))
    assert plain(event) == ("Flee", None, [("Cause", "shelled")])
    assert plain(event.arguments[0].nested) == CLAIM


@pytest.mark.parametrize(
    ("event", "advice"),
    [
        (BARE | {"label": "Attack"}, "--column code=label"),
        ({"type": "Attack", "anchor": "shelled", "arguments": {}}, "--column trigger=anchor"),
    ],
)
def test_a_part_under_an_unknown_key_is_not_lost_in_silence(tmp_path, event, advice):
    path = lines(tmp_path / "a.jsonl", RECORD | {"events": [event]})
    with pytest.raises(InputError, match=f"{advice}.*--ignore-unread"):
        read(path)
    assert list(read_events(path, EventContext(options=ReadOptions(ignore_unread=True))))


def test_a_reason_or_a_quoted_sentence_is_no_part_of_an_event(tmp_path):
    event = {"type": "Attack", "why": "It says so.", "evidence": TEXT}
    path = lines(tmp_path / "a.jsonl", RECORD | {"text": f"{TEXT} It rained.", "events": [event]})
    assert claims(path) == [("Attack", None, [])]


def test_an_empty_role_is_set_aside(tmp_path):
    bad = RECORD | {"events": [EVENT | {"arguments": {" ": "Rebels"}}]}
    [rejected] = read(lines(tmp_path / "a.jsonl", RECORD, bad))[1].rejected
    assert (rejected.line, rejected.reason[-11:]) == (2, "has no role")


def test_a_lone_modifier_needs_no_list(tmp_path):
    record = RECORD | {"events": [EVENT | {"modifiers": value} for value in ("Negation", "N/A")]}
    parsed = events(lines(tmp_path / "a.jsonl", record))
    assert [event.modifiers for event in parsed] == [("Negation",), ()]
