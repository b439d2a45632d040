"""A session that lives on: new versions at one path, retired ones, and trial reports."""

import json
import shutil
from pathlib import Path

import pytest

import adjudica
from adjudica.session.exchange.importing import store_decisions
from adjudica.session.study import load_study
from adjudica.tasks.events.key import EventKey
from adjudica.tasks.events.kind import Verdict
from adjudica.tasks.kinds import open_session
from adjudica.tasks.results import full_report
from tests.core.tasks.events.pooling import as_large, drawn, many_events, write_rows

ROWS = many_events(420)
VERSIONS = {"v1": ROWS[:300], "v2": ROWS[60:360], "v3": ROWS[120:]}
WRONG = {row["text"] for row in ROWS[::5]}
STORED = Path(__file__).parents[1] / "stored"


def judge_all(name="s"):
    session = open_session(name)
    waiting = session.items.keys() - load_study(session).outcomes.keys()
    verdicts = {True: Verdict("incorrect"), False: Verdict("correct")}
    store_decisions(
        session, [(i, "ann", verdicts[session.items[i].text in WRONG]) for i in waiting]
    )


def start(rows=VERSIONS["v1"], name="s", path="preds.csv", per_code=30, **options):
    systems = {"v1": write_rows(path, rows)}
    adjudica.new_events(name, systems=systems, judges=["ann"], per_code=per_code, seed=1, **options)


def add(cli, version, *more, rows=None):
    write_rows("preds.csv", rows or VERSIONS[version])
    return cli("extend", "s", "--system", f"{version}=preds.csv", *more)


def key_of(name="s"):
    return open_session(name).key_as(EventKey)


def words(text):
    return " ".join(text.split())


def contents(folder):
    return {path: path.is_file() and path.read_bytes() for path in Path(folder).rglob("*")}


@pytest.mark.parametrize("options", [{}, {"order": "rounds"}, {"ontology": "auto"}])
def test_versions_at_one_path_are_drawn_as_if_all_files_were_there(cli, options):
    start(**options)
    for version in ("v2", "v3"):
        judge_all()
        assert "All 240 60 60" in words(add(cli, version).out)
    adjudica.new_events("t", systems=VERSIONS, judges=["ann"], per_code=30, seed=1, **options)
    for name, system in key_of("t").systems.items():
        own = key_of().systems[name]
        assert (own.draws, own.digest, own.consensus) == (
            system.draws,
            system.digest,
            system.consensus,
        )
    items = open_session("s").items
    assert all(items[i].content == item.content for i, item in open_session("t").items.items())
    assert len({len(item.order) for item in items.values()}) == 1
    assert "is sound" in cli("check", "s").out


def test_another_sentence_changes_an_event_and_another_tokenisation_does_not(cli):
    start()
    moved = [row | {"text": f"{row['text']} So they said."} for row in ROWS[:50]]
    tokenised = [row | {"text": row["text"].replace(".", " .").lower()} for row in ROWS[50:300]]
    assert "All 250 50 50" in words(add(cli, "v2", rows=moved + tokenised).out)


def retold(rows):
    """Move 50 events to other sentences, and tokenise the sentences of 30 otherwise."""
    moved = [row | {"text": f"{row['text']} So they said."} for row in rows[:50]]
    tokenised = [row | {"text": row["text"].replace(".", " .")} for row in rows[50:80]]
    return moved + tokenised + rows[80:]


def test_a_large_first_version_is_compared_exactly_while_its_file_is_there(cli):
    with as_large():
        start(path="first.csv")
        assert "All 250 50 50" in words(add(cli, "v2", rows=retold(VERSIONS["v1"])).out)
        Path("first.csv").unlink()
        assert "All 300 0 0" in words(add(cli, "v3", "--retire", "v2", rows=ROWS[:300]).out)


def test_a_large_first_version_that_is_gone_gives_bounds_until_a_copy_comes(cli):
    rows = [row | {"doc_id": f"d{n}"} for n, row in enumerate(ROWS)]
    with as_large():
        start(rows[:300])
        out = words(add(cli, "v2", rows=retold(rows[20:340])).out)
        assert "Shared at least Added at most Dropped at most" in out
        assert "All 200 120 100 Counts are of all events. For 80 events, only the file" in out
        assert "adds at most 120 events and drops at most 100" in words(cli("report", "s").out)
        bounded = key_of().systems["v2"].revision
        add(cli, "v3", "--system", f"v1={write_rows('old.csv', rows[:300])}", rows=rows)
    version = adjudica.report("s")["versions"][0]
    assert (version["added"], version["dropped"], version["undecided"]) == (90, 70, 0)
    # Of an added event that the first version did not draw, only its file can tell.
    exact, items = key_of().systems["v2"].revision, open_session("s").items
    assert bounded.dropped == exact.dropped
    assert set(bounded.added) <= set(exact.added)
    assert sum("So they said" in items[item].text for item in bounded.added) > 5


@pytest.mark.parametrize(("rows", "answer"), [(ROWS[299::-1], "pass"), (retold(ROWS[:300]), None)])
def test_a_large_first_version_that_is_gone_equals_only_the_same_sentences(cli, rows, answer):
    with as_large():
        start()
        add(cli, "v2", rows=rows)
    assert adjudica.report("s", baseline="v1")["gate"]["systems"] == {"v2": answer or "undecided"}


def test_a_large_version_that_only_adds_and_drops_events_has_exact_counts(cli):
    with as_large():
        start()
        out = words(add(cli, "v2").out)
    assert "All 240 60 60" in out
    assert "at most" not in out


def test_a_large_pool_is_topped_up(cli):
    with as_large():
        start()
        first = drawn(open_session("s"), "v1")
        assert not cli("extend", "s", "--per-code", 40).err
    start(name="t", per_code=40)
    assert first < drawn(open_session("s"), "v1") == drawn(open_session("t"), "v1")


def test_the_consensus_counts_the_unretired_systems_that_have_each_event(cli):
    start()
    add(cli, "v2")
    assert not key_of().systems["v1"].consensus
    add(cli, "v3")
    system, items = key_of().systems["v1"], open_session("s").items
    texts = [{row["text"] for row in rows} for rows in VERSIONS.values()]
    for code, ids in system.draws.items():
        assert system.consensus.draws[code] == [sum(items[i].text in t for t in texts) for i in ids]
        assert system.consensus.means[code] == pytest.approx((60 + 2 * 60 + 3 * 180) / 300)
    cli("extend", "s", "--retire", "v3")
    assert not key_of().systems["v1"].consensus


def test_an_equal_output_in_another_order_passes_with_no_verdict(cli):
    start()
    add(cli, "v2", rows=VERSIONS["v1"][::-1])
    assert adjudica.report("s", baseline="v1")["gate"]["systems"] == {"v2": "pass"}


def test_a_top_up_leaves_out_a_system_whose_file_is_gone(cli):
    start()
    add(cli, "v2")
    assert "v1 was not topped up" in words(cli("extend", "s", "--per-code", 40).err)
    assert [len(system.items) for system in key_of().systems.values()] == [90, 120]
    cli("extend", "s", "--per-code", 40, "--system", f"v1={write_rows('old.csv', VERSIONS['v1'])}")
    assert [len(system.items) for system in key_of().systems.values()] == [120, 120]
    assert not adjudica.report("s")["warnings"]


def test_a_model_draws_further_from_the_files_that_are_left(cli):
    start()
    add(cli, "v2")
    added = cli("team", "add", "s", "gpt", "--machine", "--events", 150)
    assert "fewer of v1" in words(added.out)
    add(cli, "v3", "--retire", "v2")
    systems = key_of().systems.values()
    assert [sum(map(len, system.draws_of("gpt").values())) for system in systems] == [90, 150]
    wanted = {i for system in systems for ids in system.draws_of("gpt").values() for i in ids}
    assert {item.id for item in open_session("s").items_of("gpt")} == wanted


def test_a_folder_that_was_overwritten_is_found_out(cli):
    Path("out").mkdir()
    write_rows("out/a.csv", VERSIONS["v1"])
    adjudica.new_events("s", systems={"v1": "out"}, judges=["ann"], per_code=30)
    write_rows("out/a.csv", VERSIONS["v2"])
    assert "v1 was not topped up" in words(
        cli("extend", "s", "--system", "v2=out", "--per-code", 40).err
    )
    assert [len(system.items) for system in key_of().systems.values()] == [90, 120]


def test_lost_fingerprints_cost_only_the_comparison_of_whole_outputs(cli):
    start()
    [stored] = Path("sessions/s/batches/0001/key/fingerprints").iterdir()
    stored.write_bytes(stored.read_bytes()[:-3])
    assert "From v1 to v2" not in add(cli, "v2").out
    assert len(drawn(open_session("s"), "v2")) == 90


@pytest.mark.parametrize("keeps_files", [True, False])
def test_a_session_of_format_1_takes_a_version(cli, tmp_path, keeps_files):
    shutil.copytree(STORED / "format-1", tmp_path, dirs_exist_ok=True)
    before, inputs = adjudica.report("events")["systems"], key_of("events").inputs
    shutil.copy(inputs[0].path, new := f"new{Path(inputs[0].path).suffix}")
    for entry in inputs:
        if entry.role == "events" and not keeps_files:
            Path(entry.path).unlink()
    assert "0 new items" in words(cli("extend", "events", "--system", f"again={new}").out)
    after = adjudica.report("events")["systems"]
    assert after["again"]["precision"] == before[inputs[0].name]["precision"]
    assert bool(key_of("events").systems["again"].revision) == keeps_files


def test_waiting_items_take_a_remedy_without_their_file(cli):
    start([row | {"source": "ISRMIL"} for row in VERSIONS["v1"]])
    assert "spelt out" in words(add(cli, "v2").err)
    session = open_session("s")
    assert {session.items[i].content.source for i in drawn(session, "v1")} == {"Military (Israel)"}


def test_offsets_mark_no_item_unless_every_system_has_them(cli):
    def placed(rows):
        at = {"source_start": 0, "source_end": 4, "target_start": 13, "target_end": 17}
        texts = (
            f"They visited them on day {row['doc_id']}-{row['sentence_number']}." for row in rows
        )
        return [row | at | {"text": text} for row, text in zip(rows, texts, strict=True)]

    def marked():
        return {bool(item.content.marks) for item in open_session("s").items.values()}

    start(placed(VERSIONS["v1"]))
    add(cli, "v2", rows=placed(VERSIONS["v2"]))
    assert marked() == {True}
    write_rows("preds.csv", rows := placed(ROWS), without=[k for k in rows[0] if k not in ROWS[0]])
    cli("extend", "s", "--system", "v3=preds.csv")
    assert marked() == {False}
    add(cli, "v4", rows=placed(many_events(300, start=200)))
    assert marked() == {False}


def test_options_for_an_unread_system_do_not_stop_a_new_one(cli):
    rows = [row | {"story": row["doc_id"]} for row in [*VERSIONS["v1"], ROWS[0] | {"code": "X9"}]]
    start(rows, exclude_codes=["X9"], columns={"v1:doc_id": "story"})
    add(cli, "v2")
    write_rows("preds.csv", VERSIONS["v3"])
    refused = cli("extend", "s", "--system", "v3=preds.csv", "--exclude-code", "04", expect=1)
    assert "no longer has the events" in words(refused.err)


@pytest.mark.parametrize("options", [{}, {"ontology": "auto"}])
def test_a_shared_id_column_is_found(cli, options):
    start(**options)
    rows = [
        row | {"doc_id": f"x{row['doc_id']}", "story_id": row["doc_id"]} for row in VERSIONS["v2"]
    ]
    result = add(cli, "v2", rows=rows)
    assert "--column v2:doc_id=story_id" in words(result.err)
    assert "All 240 60 60" in words(result.out)
    assert "share no document" in words(add(cli, "v3", rows=many_events(90, start=9000)).err)
    assert (
        "share no document" not in add(cli, "v4", rows=[r | {"target": "Mali"} for r in ROWS]).err
    )


def test_a_retired_system_leaves_and_its_verdicts_come_back(cli):
    start()
    judge_all()
    first = adjudica.report("s")["systems"]["v1"]["precision"]
    add(cli, "v2")
    cli("extend", "s", "--retire", "v1")
    session = open_session("s")
    assert {session.key.repeats.get(i, i) for i in session.items} == drawn(session, "v2")
    assert (
        "v1" not in json.dumps(adjudica.report("s")["systems"]) + cli("report", "s", "--full").out
    )
    judge_all()
    assert "90 verdicts reused" in words(add(cli, "back", rows=VERSIONS["v1"]).out)
    report = adjudica.report("s")
    assert not report["provisional"]
    assert report["systems"]["back"]["precision"] == first
    assert "is sound" in cli("check", "s").out


def test_a_version_can_replace_the_only_one(cli):
    start()
    assert "left the queue" in words(add(cli, "v2", "--retire", "v1").out)
    assert open_session("s").items.keys() == drawn(open_session("s"), "v2")
    assert "retired already" in cli("extend", "s", "--retire", "v1", expect=1).err
    assert "It has v2" in cli("extend", "s", "--retire", "v9", expect=1).err
    assert "nothing to judge" in cli("extend", "s", "--retire", "v2", expect=1).err


def test_a_trial_report_is_that_of_the_extended_session_and_changes_nothing(cli):
    start()
    judge_all()
    before, trial = contents("sessions"), ["--system", "v2=preds.csv", "--baseline", "v1"]
    assert "was not changed" in words(cli("report", "s", *trial).out)
    write_rows("preds.csv", VERSIONS["v2"])
    cli("report", "s", *trial, "-o", "trial.html", expect=4)
    tried = adjudica.report("s", systems={"v2": VERSIONS["v2"]}, baseline="v1")
    assert contents("sessions") == before
    add(cli, "v2")
    real = adjudica.report("s", baseline="v1")
    assert all(tried[part] == real[part] for part in ("systems", "comparisons", "gate"))
    assert "goes with --system" in cli("report", "s", "--column", "doc_id=x", expect=1).err


def test_the_report_says_what_each_version_fixed_and_broke(cli):
    start(per_code="all")
    judge_all()
    add(cli, "v2")
    judge_all()
    add(cli, "v3", rows=[*ROWS[60:360:2], *ROWS[61:360:2][10:], *ROWS[360:380]])
    second, third = adjudica.report("s")["versions"]
    counts = [
        second[side][how]["count"] for side in ("fixed", "broke") for how in ("dropped", "added")
    ]
    assert (second["previous"], second["waiting"], counts) == ("v1", 0, [12, 48, 48, 12])
    assert {e["text"] for e in second["broke"]["added"]["examples"]} < {
        r["text"] for r in ROWS[300:360:5]
    }
    assert (third["previous"], third["added"], third["dropped"], third["waiting"]) == (
        "v2",
        20,
        10,
        20,
    )
    assert not third["fixed"]["added"]["examples"]
    shown = words(cli("report", "s", "--full").out)
    assert "v3 adds 20 events and drops 10. Verdicts are awaited on 20" in shown
    assert "What v2 broke, by adding a wrong one" in shown
    assert "What v2" not in str(full_report(load_study(open_session("s")), blind=True).sections)
    cli("extend", "s", "--retire", "v2")
    assert [(v["system"], v["previous"]) for v in adjudica.report("s")["versions"]] == [
        ("v3", "v1")
    ]


def test_no_example_names_the_owner_of_an_item_that_is_asked_again(cli):
    start(ROWS[:24], per_code="all")
    judge_all()
    assert "saves 3 verdicts" in words(add(cli, "v2", rows=ROWS[21:63]).out)
    session = open_session("s")
    shown = words(cli("report", "s", "--full").out)
    assert "What v2 broke" in shown
    assert session.key.repeats
    assert not any(session.items[item].text in shown for item in session.key.repeats)


def test_a_change_is_told_from_the_whole_outputs_and_not_the_draws(cli):
    start()
    judge_all()
    add(cli, "v2", rows=[row for row in VERSIONS["v1"] if row["text"] not in WRONG])
    judge_all()
    [version] = adjudica.report("s")["versions"]
    session = open_session("s")
    wrong = sum(session.items[item].text in WRONG for item in drawn(session, "v1"))
    assert [c["count"] for side in ("fixed", "broke") for c in version[side].values()] == [
        wrong,
        0,
        0,
        0,
    ]
    assert version["difference"]["value"] == pytest.approx(wrong / 90)
    assert version["difference"]["low"] < wrong / 90 < version["difference"]["high"]


class TestAgainstGold:
    @pytest.fixture(autouse=True)
    def data(self, cli):
        shutil.copytree(Path(adjudica.__file__).parent / "demo" / "roles_data", "data")

    def score(self, name, *systems, gold="data/gold.jsonl", **options):
        files = {system: f"data/{system}.jsonl" for system in systems}
        adjudica.score_events(
            gold={"gold": gold}, systems=files, session=name, judges=["ann"], seed=1, **options
        )

    @pytest.mark.parametrize("options", [{}, {"matcher": "dice-tokens:0.5"}])
    def test_a_version_is_scored_as_if_it_had_been_there(self, cli, options):
        # Stated, since the strata that are inferred depend on which systems are there at first.
        options = options | {"ontology": "data/ontology.toml"}
        self.score("both", "tagger", "prompted", **options)
        self.score("s", "tagger", **options)
        Path("data/prompted.jsonl").replace("data/tagger.jsonl")
        cli("extend", "s", "--system", "prompted=data/tagger.jsonl")
        for name in ("s", "both"):
            judge_all(name)
        assert key_of().against_gold == key_of("both").against_gold
        assert adjudica.report("s")["corrected"] == adjudica.report("both")["corrected"]
        cli("extend", "s", "--retire", "tagger")
        assert list(adjudica.report("s")["corrected"]["systems"]) == ["prompted"]

    def test_the_gold_must_be_the_same_and_may_have_moved(self, cli):
        self.score("s", "tagger", per_code=1)
        Path("data/gold.jsonl").rename("moved.jsonl")
        top_up = ["extend", "s", "--per-code", "all"]
        assert "--gold gold=FILE" in words(cli(*top_up, expect=1).err)
        assert "gold has changed" in words(
            cli(*top_up, "--gold", "gold=data/tagger.jsonl", expect=1).err
        )
        cli(*top_up, "--gold", "gold=moved.jsonl")
        self.score("all", "tagger", gold="moved.jsonl")
        assert key_of().against_gold == key_of("all").against_gold

    def test_gold_from_memory_is_kept_and_a_perfect_version_has_nothing_to_judge(self, cli):
        lines = Path("data/gold.jsonl").read_text(encoding="utf-8").splitlines()
        self.score("s", "tagger", gold=[json.loads(line) for line in lines])
        items = open_session("s").items
        cli("extend", "s", "--system", "perfect=data/gold.jsonl")
        assert open_session("s").items == items
        perfect = adjudica.report("s")["corrected"]["systems"]["perfect"]
        assert perfect["trigger"]["corrected"]["value"] == 1
