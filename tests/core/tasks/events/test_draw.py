import random
from collections import Counter
from contextlib import nullcontext
from statistics import variance

import pytest

from adjudica.base.database import connect
from adjudica.io.options import ReadOptions
from adjudica.sampling.draw import count_populations, draw, read_outputs
from adjudica.sampling.dyads import events_in_documents, pool_dyads
from adjudica.sampling.sizes import DrawSize
from adjudica.session.create import Team
from adjudica.tasks.events.build.create import Design, create_from_pool
from adjudica.tasks.events.build.display import Display
from adjudica.tasks.events.key import EventKey
from tests.core.tasks.events.pooling import as_large, drawn, event, many_events, pool, write_rows
from tests.support.reading import file_at

CODES = "010", "042", "190"
TEN = Design(DrawSize(per_code=10))


@pytest.fixture(params=[nullcontext, as_large], ids=["small", "large"])
def any_size(request):
    with request.param():
        yield


@pytest.mark.usefixtures("any_size")
def test_row_order_file_splits_and_repeats_change_nothing(tmp_path):
    rows = [*many_events(240), *(event("same", n, CODES[n % 3]) for n in range(1, 61))]
    mixed = random.Random(0).sample(rows + rows[:40], 340)
    parts = [write_rows(tmp_path / f"{n}.csv", mixed[n::2]) for n in (0, 1)]
    one = pool(tmp_path, {"a": rows}, "one", design=TEN).session
    two = pool(tmp_path, {"a": parts}, "two", design=TEN).session
    assert list(one.items.values()) == list(two.items.values())
    assert one.assignments == two.assignments
    assert two.key_as(EventKey).systems["a"].populations == {"01": 100, "04": 100, "18/19": 100}


@pytest.mark.usefixtures("any_size")
def test_a_larger_draw_contains_the_smaller_and_another_seed_differs(tmp_path):
    systems = {"a": [*many_events(240), *(event("same", n, CODES[n % 3]) for n in range(1, 61))]}
    small = pool(tmp_path, systems, "small", design=TEN).session
    large = pool(
        tmp_path, systems, "large", design=Design(DrawSize(budget=90, min_per_code=5))
    ).session
    other = pool(tmp_path, systems, "other", design=TEN, seed=2).session
    assert (len(small.items), len(large.items)) == (30, 90)
    assert drawn(small, "a") < drawn(large, "a")
    assert len({i.text for i in small.items.values()} & {i.text for i in other.items.values()}) < 12


@pytest.mark.usefixtures("any_size")
def test_every_event_is_as_likely_to_be_drawn(tmp_path):
    path = write_rows(tmp_path / "a.csv", many_events(20, codes=["042"]))
    times = Counter()
    with connect() as connection:
        pool = pool_dyads(connection, {"a": [path]}, ReadOptions())
        outputs = read_outputs(pool, count_populations(pool))
        for seed in range(100):
            draw(pool, outputs, {"a": {"04": 10}}, seed)
            times.update(connection.execute("SELECT row FROM drawn").fetchall())
    assert len(times) == 20
    assert all(abs(count - 50) < 4 * 5 for count in times.values())


@pytest.mark.usefixtures("any_size")
def test_events_that_differ_only_in_their_sentence_are_drawn_one_by_one(tmp_path):
    rows = [event("same", n) for n in range(1, 11)] + [event(f"d{n}") for n in range(10)]
    path, draws = write_rows(tmp_path / "a.csv", rows), []
    with connect() as connection:
        pool = pool_dyads(connection, {"a": [path]}, ReadOptions())
        outputs = read_outputs(pool, count_populations(pool))
        for seed in range(100):
            draw(pool, outputs, {"a": {"04": 10}}, seed)
            query = "SELECT row, doc_hash = hash('same') FROM drawn"
            draws.append(dict(connection.execute(query).fetchall()))
    times = Counter(row for rows in draws for row in rows)
    assert len(times) == 20
    assert all(abs(count - 50) < 4 * 5 for count in times.values())
    # Hypergeometric. Drawn as a block, they would have a variance of about 14.
    assert variance(sum(rows.values()) for rows in draws) == pytest.approx(25 / 19, rel=0.5)


@pytest.mark.usefixtures("any_size")
def test_systems_share_items_though_only_one_numbers_its_sentences(tmp_path):
    rows = many_events(90)
    tokenised = [row | {"text": row["text"].replace(".", " .").lower()} for row in rows]
    unnumbered = write_rows(tmp_path / "b.csv", tokenised, without=["sentence_number"])
    session = pool(tmp_path, {"b": [unnumbered], "a": rows}, design=TEN).session
    assert drawn(session, "a") == drawn(session, "b") == set(session.items)
    assert {item.text for item in session.items.values()} < {row["text"] for row in rows}


@pytest.mark.usefixtures("any_size")
def test_versions_share_their_draws(tmp_path):
    rows = many_events(1100, codes=["042"])
    systems = {"v1": rows[:1000], "v2": rows[100:]}
    session = pool(tmp_path, systems, design=Design(DrawSize(per_code=100))).session
    # Draws that were independent would share about 9.
    assert len(drawn(session, "v1") & drawn(session, "v2")) > 80


def test_an_event_counts_only_for_a_system_that_drew_it(tmp_path):
    rows = many_events(400, codes=["042"])
    session = pool(tmp_path, {"few": rows[:10], "all": rows}, design=TEN).session
    assert len(drawn(session, "all")) == 10
    assert drawn(session, "few") - drawn(session, "all")


def test_judging_goes_by_stratum_and_shows_neither_system_nor_draw(tmp_path):
    systems = {"a": many_events(200, ["190", "042"]), "b": many_events(200, ["180", "042"], 200)}
    session = pool(tmp_path, systems, design=Design(DrawSize(per_code=50))).session
    assert [item.group for item in session.items.values()] == ["04"] * 100 + ["18/19"] * 100
    first_half = set(list(session.items)[:50])
    draws = session.key_as(EventKey).systems["a"].draws["04"]
    assert 15 <= len(first_half.intersection(draws)) <= 35
    assert 5 <= len(first_half.intersection(draws[:25])) <= 20


def test_document_order_follows_sentence_numbers(tmp_path):
    rows = [event(doc, n) for doc in ("d1", "d2") for n in (1, 2, 10)]
    session = pool(tmp_path, {"a": rows[::-1]}, design=Design(order="document")).session
    assert [item.text for item in session.items.values()] == [row["text"] for row in rows]


def marked(session):
    return sorted(
        [(item.text[start:end], role) for start, end, role in item.content.marks]
        for item in session.items.values()
    )


def test_offsets_mark_actors_only_if_every_system_has_them(tmp_path):
    offsets = {"source_start": 0, "source_end": 6, "target_start": 15, "target_end": 19}
    exact = [event(text="Tehran visited Iraq.", **offsets)]
    alone = pool(tmp_path, {"a": exact}, "alone").session
    both = pool(tmp_path, {"a": exact, "b": [event(code="190", text="Iran hit Iraq, in Iraq.")]})
    assert marked(alone) == [[("Tehran", "source"), ("Iraq", "target")]]
    assert marked(both.session) == [
        [("Iran", "source"), *[("Iraq", "target")] * 2],
        [("Iraq", "target")],
    ]


@pytest.mark.parametrize(
    "names", [("ISRMIL", "USACVL"), ("Military (Israel)", "Citizen (United States)")]
)
def test_actors_are_marked_alike_whether_they_are_coded_or_named(tmp_path, names):
    text = "The Israeli military told us that it held two Americans and a U.S. envoy."
    session = pool(tmp_path, {"a": [event(text=text, source=names[0], target=names[1])]}).session
    assert marked(session) == [
        [("Israeli military", "source"), ("Americans", "target"), ("U.S", "target")]
    ]


def test_a_country_that_both_actors_have_marks_neither(tmp_path):
    row = event(text="Iraqi police held Iraqi rebels.", source="IRQCOP", target="IRQREB")
    assert marked(pool(tmp_path, {"a": [row]}).session) == [
        [("police", "source"), ("rebels", "target")]
    ]


def test_display_changes_the_look_but_no_id(tmp_path):
    systems = {
        "a": [event(source="ISRMIL", target="PLO", text="Israel did n't go -LRB- yet -RRB- .")]
    }
    names = write_rows(tmp_path / "names.csv", [{"actor": "PLO", "display": "The P.L.O."}])
    raw = pool(tmp_path, systems, "raw").session
    plain = pool(tmp_path, systems, "plain", display=Display(True, file_at(names), True)).session
    [item] = plain.items.values()
    assert list(raw.items) == [item.id]
    assert item.text == "Israel didn't go (yet)."
    assert (item.content.source, item.content.target) == ("Military (Israel)", "The P.L.O.")


@pytest.mark.usefixtures("any_size")
def test_a_session_of_some_loaded_events(tmp_path):
    path = write_rows(tmp_path / "a.csv", many_events(30))
    with connect() as connection:
        pool = pool_dyads(connection, {"a": [path]}, ReadOptions())
        some = pool.restricted_to(
            ("a", event.fingerprint) for event in events_in_documents(pool, ["d0"])
        )
        pooled = create_from_pool(tmp_path / "s", some, Team(["ann"]), subset="some")
    assert pooled.session.key_as(EventKey).systems["a"].populations == {
        "01": 2,
        "04": 1,
        "18/19": 1,
    }
    assert {item.doc_id for item in pooled.session.items.values()} == {"d0"}
