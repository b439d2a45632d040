"""Answers as language models write them, and the envelopes that services put around them."""

import csv
import json

import pytest
from hypothesis import given
from hypothesis import strategies as st

import adjudica
from adjudica.base.errors import InputError
from adjudica.io.common.answers import Answer, read_answer
from adjudica.io.common.events import EventContext
from adjudica.io.events.reading import read_events
from adjudica.io.options import ReadOptions
from tests.core.io.events.samples import TEXT, claims, lines, read

ATTACK = '{"type": "Attack", "trigger": "shelled", "arguments": {"Target": "Goma"}}'
MEET = '{"type": "Meet", "trigger": "Rebels"}'
READ = ("Attack", "shelled", [("Target", "Goma")])
MET = ("Meet", "Rebels", [])


def answered(tmp_path, *answers, key="events"):
    rows = [{"doc_id": f"d{n}", "text": TEXT, key: a} for n, a in enumerate(answers, 1)]
    return lines(tmp_path / f"{key}.jsonl", *rows)


def faults(path, **layout):
    return [(a.line, a.reason.split(":")[0]) for a in read(path, **layout)[1].answers.unreadable]


@pytest.mark.parametrize("key", ["events", "raw_output"])
@pytest.mark.parametrize(
    "answer",
    [
        f"Here's what I found [1]:\n```json\n[{ATTACK}]\n```\nI give [] if there are none.",
        f"<think>Perhaps [{MEET}]? No.</think>\n[{ATTACK}]",
        f"Perhaps [{MEET}]?</think>[{ATTACK}]",
        f"A draft: [{MEET}]\nCorrected: [{ATTACK}]",
        f"```json\n[{ATTACK}]\n```\nAnother example: [{MEET}]",
        f'{ATTACK}  # Done\n```python\ntypes = ["Attack", "Me',
        f'["Rebels", "shelled"] are the tokens, so: {ATTACK} {{"note": "sure"}}',
        f"[{ATTACK},]".replace('"', "'"),
        '[{type: "Attack", trigger: "shelled", // the verb\n arguments: {Target: "Goma"}}]',
        f"```json\n[{ATTACK}\n```",
        f'{{"reasoning": "a ] and a }}", "events": [{ATTACK}]}}',
        '[{"type": "Attack", "note": "5" gun", "trigger": "shelled", "args": {"Target": "Goma"}}]',
        f'{{"results": [{ATTACK}]}}',
        '{"Attack": [{"trigger": "shelled", "args": {"Target": "Goma"}}]}',
    ],
)
def test_the_events_are_found_among_whatever_else_a_model_wrote(tmp_path, key, answer):
    path = answered(tmp_path, answer, key=key)
    assert (claims(path), faults(path)) == ([READ], [])


def test_objects_on_lines_of_their_own_are_one_list_and_a_ramble_is_counted(tmp_path):
    assert claims(answered(tmp_path, f"{ATTACK}\n{MEET}")) == [READ, MET]
    path = answered(tmp_path, f"{ATTACK} {MEET}", f"{ATTACK} {ATTACK}")
    assert claims(path) == [READ, READ]
    [notice] = read(path)[1].answers.diagnostics("m")
    assert "in 1 of 2 answers, more events stand beside" in notice.message


@pytest.mark.parametrize("start", ["[", '{"events": [', "Sure:\n```json\n["])
def test_an_answer_cut_anywhere_gives_only_its_complete_events(tmp_path, start):
    whole = f"{start}{ATTACK}, {ATTACK.replace('Attack', 'Raid')}"
    ends = range(len(start), len(whole))
    path = answered(tmp_path, *(whole[:end] for end in ends))
    records, context = read(path)
    assert [len(record.document.events) for record in records] == [
        end >= len(start + ATTACK) for end in ends
    ]
    assert all(claim == READ for claim in claims(path))
    assert faults(path) == [(line, "cut off") for line in range(1, len(ends) + 1)]
    assert not context.rejected


def test_a_single_event_that_was_cut_off_does_not_count(tmp_path):
    path = answered(tmp_path, '{"type": "A", "arguments": [{"role": "R", "text": "Goma"}, {"ro')
    assert (claims(path), faults(path)) == ([], [(1, "cut off")])


def test_unreadable_answers_predict_nothing_however_many_they_are(tmp_path):
    answers = "I cannot help.", f"<think>[{MEET}]", "", '{"error": 1}', "None, so: [].", ATTACK
    path = answered(tmp_path, *answers, key="response")
    assert [len(record.document.events) for record in read(path)[0]] == [0, 0, 0, 0, 0, 1]
    kinds = ["no JSON that fits", "cut off", "empty", "malformed event"]
    assert faults(path) == list(enumerate(kinds, 1))


def test_an_error_inside_an_answer_is_placed_in_that_answer(tmp_path):
    path = answered(tmp_path, ATTACK, f'[{ATTACK}, {{"arguments": ["x"]}}]', "[\n\n{")
    context = read(path)[1]
    [(_, line, reason)] = context.rejected
    assert line == 2
    assert reason.endswith("has no role (event 2 of the answer)")
    assert "it ends on its line 3" in context.answers.unreadable[0].reason


def test_an_unreadable_gold_does_not_say_that_there_is_no_event(tmp_path):
    records, context = read(answered(tmp_path, ATTACK, "[{"), side="gold")
    assert [record.document.id for record in records] == ["d1"]
    assert len(context.rejected) == 1


def test_a_model_need_not_keep_to_one_name_for_a_field(tmp_path):
    path = answered(tmp_path, ATTACK, MEET.replace("type", "Event_Type"), key="output")
    assert claims(path) == [READ, MET]


@pytest.mark.parametrize("key", ["events", "triples", "response"])
def test_an_answer_may_hold_triples(tmp_path, key):
    triple = '{"head": "Rebels", "relation": "shelled", "tail": "Goma"}'
    answers = 'So: [("Rebels", "shelled", "Goma")]', f'{{"entities": [], "relations": [{triple}]}}'
    expected = ("shelled", None, [("subject", "Rebels"), ("object", "Goma")])
    assert claims(answered(tmp_path, *answers, key=key)) == [expected] * 2


def test_answers_in_a_table_are_all_counted(tmp_path):
    with (path := tmp_path / "a.csv").open("w", newline="") as stream:
        rows = [[TEXT, answer] for answer in (f"[{ATTACK}]", f"Sure:\n{ATTACK}", "No.")]
        csv.writer(stream).writerows([["text", "Model Response"], *rows])
    assert claims(path) == [READ, READ]
    assert (read(path)[1].answers.total, len(faults(path))) == (3, 1)


def test_an_input_of_an_older_session_is_read_as_it_was(tmp_path):
    path = answered(tmp_path, ATTACK, f"```json\n{MEET}\n```", f"Sure: {ATTACK}")
    context = EventContext(options=ReadOptions(legacy_inputs=[""]))
    assert [record.document.id for record in read_events(path, context)] == ["d1", "d2"]
    assert context.rejected[0].reason.startswith("not JSON")


def test_any_kind_of_value_can_be_asked_for():
    def is_verdict(value):
        return isinstance(value, dict) and "verdict" in value

    text = "The event {'type': 'Attack'} is right.\n{'verdict': True}\nSee [1]."
    assert read_answer(text, is_verdict) == Answer({"verdict": True})


@given(st.text("[]{}\"'\\:,` \nab1", max_size=40))
def test_any_text_gives_a_value_or_a_fault(text):
    answer = read_answer(text)
    assert answer.fault or isinstance(answer.value, list | dict)


def openai(body, status=200):
    return {"custom_id": "d1", "response": {"status_code": status, "body": body}, "error": None}


def chat(reason="stop", **message):
    return openai({"choices": [{"message": {"content": None, **message}, "finish_reason": reason}]})


def responses(*output, status="completed"):
    reasoning = {"type": "reasoning", "content": [{"type": "reasoning_text", "text": MEET}]}
    return openai({"object": "response", "status": status, "output": [reasoning, *output]})


def said(**part):
    return {"type": "message", "content": [part]}


def anthropic(block, reason="end_turn"):
    content = [{"type": "thinking", "thinking": MEET}, block]
    message = {"type": "message", "content": content, "stop_reason": reason}
    return {"custom_id": "d1", "result": {"type": "succeeded", "message": message}}


CUT = f'[{ATTACK}, {{"type": "Me'
ERROR = {"error": {"type": "overloaded", "message": "Try later"}}


@pytest.mark.parametrize(
    ("line", "expected", "fault"),
    [
        (chat(content=f"[{ATTACK}]"), [READ], None),
        (
            chat(tool_calls=[{"function": {"arguments": a}} for a in (ATTACK, MEET)]),
            [READ, MET],
            None,
        ),
        (chat("length", content=CUT), [READ], "cut off"),
        (chat("length", content=""), [], "cut off"),
        (chat(refusal="I cannot."), [], "refused"),
        (openai(ERROR, 500), [], "failed"),
        ({"custom_id": "d1", "response": None, **ERROR}, [], "failed"),
        (responses(said(type="output_text", text=ATTACK)), [READ], None),
        (responses({"type": "function_call", "arguments": ATTACK}), [READ], None),
        (responses(said(type="output_text", text=CUT), status="incomplete"), [READ], "cut off"),
        (responses(said(type="refusal", refusal="No.")), [], "refused"),
        (anthropic({"type": "text", "text": f"Here: {ATTACK}"}), [READ], None),
        (anthropic({"type": "tool_use", "input": {"events": [json.loads(ATTACK)]}}), [READ], None),
        (anthropic({"type": "text", "text": CUT}, "max_tokens"), [READ], "cut off"),
        (anthropic({"type": "text", "text": "[]"}, "refusal"), [], "refused"),
        ({"custom_id": "d1", "result": {"type": "errored", "error": ERROR}}, [], "failed"),
        ({"custom_id": "d1", "result": {"type": "expired"}}, [], "failed"),
    ],
)
def test_a_line_of_a_batch_is_one_documents_answer(tmp_path, line, expected, fault):
    path = lines(tmp_path / "batch.jsonl", {"id": "batch_req_1", **line})
    assert [record.document.id for record in read(path)[0]] == ["d1"]
    assert claims(path) == expected
    assert faults(path) == ([(1, fault)] if fault else [])


def test_options_lead_into_the_answers_of_a_batch(tmp_path):
    path = lines(tmp_path / "b.jsonl", chat(content='So: [{"what": "Attack", "who": "Rebels"}]'))
    layout = {"columns": {"code": "what"}, "roles": {"Attacker": "who"}}
    assert claims(path, **layout) == [("Attack", None, [("Attacker", "Rebels")])]


def test_the_requests_of_a_batch_are_refused_as_such(tmp_path):
    body = {"messages": [{"role": "user", "content": TEXT}]}
    path = lines(tmp_path / "b.jsonl", {"custom_id": "d1", "url": "/v1/responses", "body": body})
    for command in (read, adjudica.inspect):
        with pytest.raises(InputError, match="requests"):
            command(path)


@pytest.mark.filterwarnings("ignore::adjudica.AdjudicaWarning")
def test_scores_and_sessions_give_the_share_of_unreadable_answers(tmp_path):
    gold = answered(tmp_path, *[[json.loads(ATTACK)]] * 4)
    system = answered(tmp_path, ATTACK, CUT, "No.", "[]", key="response")
    counts = {"answers": 4, "unreadable_answers": 2, "unreadable_share": 0.5}
    scores = adjudica.score_events(gold={"gold": gold}, systems={"m": system})
    assert scores["counts"]["m"].items() >= counts.items()
    assert scores["systems"]["m"]["trigger"]["recall"]["value"] == 0.5
    adjudica.new_events(tmp_path / "s", systems={"m": system}, judges=["me"])
    assert adjudica.report(tmp_path / "s")["counts"] == {"m": counts}


@pytest.mark.parametrize(
    "answer",
    [
        f"I found two:\n1. {ATTACK}\n2. {MEET}",
        f"- `{ATTACK}`\n- `{MEET}`\nThat is all.",
        f"**Event 1:**\n```json\n{ATTACK}\n```\n\n**Event 2:**\n```json\n{MEET}\n```",
        json.dumps(f"[{ATTACK}, {MEET}]")[1:-1],
    ],
)
def test_every_entry_of_a_list_in_prose_counts(tmp_path, answer):
    assert claims(answered(tmp_path, answer)) == [READ, MET]


@pytest.mark.parametrize(
    ("answer", "relations", "fault"),
    [
        ('Triples:\n1. ("Rebels", "shelled", "Goma")\n2. ("Goma", "is in", "Kivu").', 2, []),
        ("['Rebels', 'shelled', 'Goma'],\n['Goma', 'is in', 'Kivu']", 2, []),
        ('("Rebels", "shelled", "Goma")\n("Goma", "is in", "Ki', 1, [(1, "cut off")]),
    ],
)
def test_triples_may_stand_one_on_each_line(tmp_path, answer, relations, fault):
    path = answered(tmp_path, answer, key="response")
    assert [claim[0] for claim in claims(path)] == ["shelled", "is in"][:relations]
    assert faults(path) == fault


def test_thousands_of_stray_quotes_are_not_mended():
    assert read_answer('[{"subject": ' + '\\"a ' * 30_000 + "}]").fault.startswith("no JSON")


def fenced(lead, between, first=MEET, second=ATTACK):
    return f"{lead}```json\n{first}\n```\n{between}\n```json\n{second}\n```\nThat is all."


@pytest.mark.parametrize("lead", ["", "I found two. First, a meeting:\n"])
@pytest.mark.parametrize(
    "between", ["", "The text also tells of shelling.\n\nIn JSON:", "Finally, the final event is:"]
)
def test_single_events_in_separate_fences_are_one_list(tmp_path, lead, between):
    path = answered(tmp_path, fenced(lead, between))
    assert (claims(path), read(path)[1].answers.continued) == ([MET, READ], 0)


@pytest.mark.parametrize(
    "answer",
    [
        fenced("I find:\n", "Wait, nobody meets. Corrected:"),
        fenced("I find:\n", "Final answer:"),
        fenced("A draft:\n", "Having read it again:"),
        fenced("I find:\n", "Once more:", first=ATTACK),
        fenced("I find:\n", "And then:", f"[{MEET}]", f"[{ATTACK}]"),
        fenced("I find:\n", "And then:", f'{{"events": [{MEET}]}}', f'{{"events": [{ATTACK}]}}'),
    ],
)
def test_a_fenced_draft_gives_way_to_the_final_answer(tmp_path, answer):
    assert claims(answered(tmp_path, answer)) == [READ]


def test_a_fenced_list_that_is_passed_over_is_counted(tmp_path):
    path = answered(tmp_path, f"One:\n```json\n[{MEET}]\n```\nAnd also:\n```json\n[{ATTACK}]\n```")
    assert (claims(path), read(path)[1].answers.continued) == ([READ], 1)


def test_a_single_event_that_is_passed_over_is_counted(tmp_path):
    path = answered(tmp_path, f"There is {MEET} and there is {ATTACK}")
    assert (claims(path), read(path)[1].answers.continued) == ([READ], 1)


@pytest.mark.parametrize(
    ("answer", "cause"), [("I cannot.", "no JSON"), ('[{"type": "A', "cut off")]
)
def test_where_no_answer_is_readable_the_error_says_why(tmp_path, answer, cause):
    table = tmp_path / "a.csv"
    with table.open("w", newline="") as file:
        csv.writer(file).writerows([("doc_id", "text", "response"), ("d1", TEXT, answer)])
    for path in (table, answered(tmp_path, answer, key="response")):
        with pytest.raises(InputError, match=rf"answers in 'response'.*\({cause}"):
            read(path)
        assert len(faults(path, each="response")) == 1


@pytest.mark.parametrize("as_table", [False, True])
@pytest.mark.parametrize("empty", [2, 250])
@pytest.mark.parametrize("last", ["[]", f"[{ATTACK}]"])
def test_answers_of_nothing_are_no_predictions_and_hide_no_later_event(
    tmp_path, as_table, empty, last
):
    answers = [*["[]"] * empty, last]
    path = answered(tmp_path, *answers, key="response")
    if as_table:
        with (path := tmp_path / "response.csv").open("w", newline="") as file:
            rows = ([f"d{n}", TEXT, answer] for n, answer in enumerate(answers, 1))
            csv.writer(file).writerows([["doc_id", "text", "response"], *rows])
    gold = answered(tmp_path, *[f"[{ATTACK}]"] * len(answers))
    report = adjudica.score_events(gold={"gold": gold}, systems={"quiet": path})
    scores, found = report["systems"]["quiet"]["whole"], int(last != "[]")
    assert (scores["matched"], scores["predicted"], scores["gold"]) == (found, found, len(answers))
    assert report["counts"]["quiet"]["documents"] == len(answers)
    assert not report["warnings"]
