import json
from pathlib import Path

import pytest

from adjudica.session.exchange.importing import store_decisions
from adjudica.tasks.events.key import EventKey
from adjudica.tasks.events.kind import Verdict
from adjudica.tasks.kinds import open_session
from tests.core.tasks.events.pooling import event, many_events, write_rows


@pytest.fixture
def new(cli):
    def run(*arguments, expect=0):
        judges = ["--judge", "ann", "--judge", "bo"]
        return cli("new", "events", "s", *judges, "--seed", 1, *arguments, expect=expect)

    return run


def rows_of(name):
    system = open_session("s").key_as(EventKey).systems[name]
    return system.used, system.set_aside


def test_it_says_what_it_read_drew_and_assigned(new):
    rows = many_events(90)
    write_rows("a.csv", rows + rows[:3])
    result = new("--system", "a=a.csv", "--per-code", 10, "--ask-subcode")
    words = " ".join(result.out.split())
    for part in ("Read 93", "repeat 3", "30 of 90", "30 items", "adjudica judge s --as ann"):
        assert part in words
    assert result.err == ""
    assert open_session("s").manifest.options == {"ask_subcode": True}


def test_a_dry_run_makes_nothing(cli):
    write_rows("a.csv", many_events(900))
    result = cli("new", "events", "s", "--system", "a=a.csv", "--budget", 200, "--dry-run")
    assert "200" in result.out
    assert not Path("sessions").exists()


@pytest.mark.parametrize(
    ("content", "arguments", "message"),
    [
        ("", [], "empty"),
        ("doc_id,code,source,target,text\n", [], "a has no event to judge"),
        ("doc_id,source,target,text\nd,A,B,Text.\n", [], "code"),
        (
            "doc_id,code,source,target,text\nd,999,A,B,Text.\n",
            ["--ontology", "cameo"],
            "no code '999'",
        ),
        ("doc_id,sentence_number,code,source,target\nd,1,042,A,B\n", [], "--documents"),
        (None, ["--per-code", "many"], "a number or `all`"),
        (None, ["--per-code", "0"], "at least one"),
        (None, ["--per-code", 5, "--budget", 50], "not both"),
        (None, ["--budget", 4, "--min-per-code", 2], "cannot give each code"),
        (None, ["--conditions"], "--documents"),
        (None, ["--system", "b=nowhere.csv"], "nowhere.csv"),
    ],
)
def test_bad_input_leaves_nothing_behind(new, content, arguments, message):
    write_rows("a.csv", many_events(9))
    if content is not None:
        Path("a.csv").write_text(content)
    assert message in new("--system", "a=a.csv", *arguments, expect=1).err
    assert not list(Path().glob("sessions/*"))


def test_a_session_is_never_made_over_another(new):
    write_rows("a.csv", many_events(9))
    new("--system", "a=a.csv")
    assert "already exists" in new("--system", "a=a.csv", expect=1).err


def test_real_accent_and_petrarch_output(new, shared):
    accent, petrarch = (
        shared / "events" / n for n in ("accent_nyt.csv", "petrarch2_phoenix_nyt.tsv")
    )
    result = new("--system", f"a={accent}", "--system", f"p={petrarch}", "--column", "doc_id=aid")
    assert rows_of("a") == (199, {"repeat": 1})
    assert rows_of("p")[0] + sum(rows_of("p")[1].values()) == 657
    assert "tells the systems apart" in result.err
    assert "share no document" not in result.err
    items = open_session("s").items.values()
    assert {"Military (Israel)", "Protester (United States)"} <= {
        item.content.source for item in items
    }
    assert not any("\\n" in item.text for item in items)


def test_ids_come_from_the_column_that_the_systems_share(new, cli):
    rows = [row | {"aid": row["doc_id"]} for row in many_events(30)]
    write_rows("a.csv", rows)
    write_rows("b.csv", [row | {"doc_id": f"run-{row['doc_id']}"} for row in rows])
    result = new("--system", "a=a.csv", "--system", "b=b.csv", "--per-code", 5)
    assert "--column b:doc_id=aid" in result.err
    assert len(open_session("s").items) == 15
    cli("extend", "s", "--per-code", 6)
    assert len(open_session("s").items) == 18


def test_petrarch_output_is_joined_to_its_input(new, shared):
    output = shared / "events" / "petrarch2_evts.test.txt"
    xml = shared / "events" / "petrarch2_input_GigaWord.sample.PETR.xml"
    new("--system", f"p={output}", "--documents", xml)
    assert rows_of("p") == (59, {"sentence not found in its document": 9})  # Their text is empty.
    [item] = [item for item in open_session("s").items.values() if item.doc_id == "AFP0808020625"]
    assert item.text.startswith("The stopover came as the US leader")
    assert [getattr(item.content, part) for part in ("code", "source", "target")] == [
        "042",
        "USA",
        "CHN",
    ]


def test_icews_takes_its_text_from_documents(new, shared):
    icews = f"i={shared / 'events' / 'icews_events.2018.sample.tab'}"
    assert "--documents" in new("--system", icews, expect=1).err
    write_rows("texts.csv", [{"doc_id": "47400351", "text": "Hanoi had guests. They talked."}])
    new("--system", icews, "--documents", "texts.csv")
    assert {item.text for item in open_session("s").items.values()} == {"They talked."}
    assert rows_of("i")[0] + sum(rows_of("i")[1].values()) == 3705


def test_human_coded_sentences(new, shared):
    new("--system", f"g={shared / 'events' / 'derived_gsr_cameo.tsv'}")
    assert rows_of("g") == (318, {})


def test_the_recipe_for_comparing_translations(new, cli):
    """The counts are those of the ACCENT study: 231 of 311, 116 of 188 and 104 of 164."""
    original = [event(f"d{n // 6:02}", n % 6 + 1) for n in range(311)]
    write_rows("documents.csv", original, without=["code", "source", "target"])
    write_rows("english.csv", original)
    for name, right, wrong in (("spanish", 116, 72), ("french", 104, 60)):
        kept = original[:right] + original[311 - wrong :]
        write_rows(f"{name}.csv", [row | {"text": "Is translated by machine."} for row in kept])
    systems = [w for n in ("english", "spanish", "french") for w in ("--system", f"{n}={n}.csv")]
    new(*systems, "--documents", "documents.csv", "--conditions")

    session = open_session("s")
    assert [item.text for item in session.items.values()] == [row["text"] for row in original]
    verdicts = [
        (item, session.assignments[item][0], Verdict("correct" if n < 231 else "incorrect"))
        for n, item in enumerate(session.items)
    ]
    store_decisions(session, verdicts)
    report = json.loads(cli("report", "s", "--format", "json").out)
    found = {name: (own["correct"], own["total"]) for name, own in report["conditions"].items()}
    assert found == {"english": (231, 311), "spanish": (116, 188), "french": (104, 164)}


def test_an_export_never_replaces_a_file_that_the_session_was_built_from(new, cli):
    write_rows("a.csv", many_events(9))
    before = Path("a.csv").read_bytes()
    new("--system", "a=a.csv")
    for blind in ([], ["--judge", "ann"]):
        refused = cli("export", "s", "items", *blind, "-o", "a.csv", expect=1)
        assert "built from this file" in refused.err
    assert Path("a.csv").read_bytes() == before


def test_an_actor_is_the_same_however_its_accents_are_stored(new):
    [row] = many_events(1)
    write_rows("a.csv", [row | {"source": name} for name in ("Per\u00fa", "Peru\u0301")])
    new("--system", "a=a.csv")
    assert rows_of("a")[0] == 1
