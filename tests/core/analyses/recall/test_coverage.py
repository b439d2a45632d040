import pytest

from adjudica.base.errors import InputError
from adjudica.io.options import ReadOptions
from tests.core.analyses.recall.coding import counts, listed, row, scored


def test_unstated_coverage_is_every_document_that_a_gold_file_names(tmp_path):
    gold = {"ann": [row("d1"), row("d2")], "bo": [row("d1"), row("d3", "010")]}
    data = scored(tmp_path, gold, {"sys": [row(f"d{n}") for n in (1, 3, 4)]})
    assert counts(data["recall"]["ann"]["bo"]["absolute"]) == (1, 2)
    assert counts(data["found_by_humans"]["sys"]["union"]) == (1, 2)
    assert "ann, bo covered the 3 documents" in data["assumptions"][0]


def test_a_covered_document_may_hold_no_event(tmp_path):
    coders = {"ann": [row("d1")]}, {"sys": [row("d1"), row("d2"), row("d3")]}
    data = scored(tmp_path, *coders, covered={"ann": listed("d1", "d2")})
    assert counts(data["found_by_humans"]["sys"]["gold"]["ann"]) == (1, 2)
    assert data["assumptions"] == data["warnings"] == []


@pytest.mark.parametrize("header", ["doc_id", "aid"])
def test_a_list_may_name_its_ids_as_the_events_do(tmp_path, header):
    gold, reading = {"ann": [row(aid="a1")]}, ReadOptions(columns={"doc_id": "aid"})
    data = scored(tmp_path, gold, {}, reading, covered={"": [{header: "a1"}, {header: "a2"}]})
    assert counts(data["documents"]["ann"]["random"]["04"]["share"]) == (1, 2)


def test_humans_are_compared_only_where_both_read(tmp_path):
    gold = {"ann": [row(f"d{n}") for n in (1, 2, 3, 4)], "bo": [row("d1"), row("d5")]}
    covered = {"ann": listed("d1", "d2", "d3", "d4"), "bo": listed("d1", "d2", "d5")}
    data = scored(tmp_path, gold, {"sys": [row(f"d{n}") for n in (2, 3, 4)]}, covered=covered)
    assert counts(data["recall"]["ann"]["bo"]["absolute"]) == (1, 2)
    assert counts(data["recall"]["ann"]["sys"]["absolute"]) == (3, 4)
    assert data["recall"]["ann"]["sys"]["relative"]["value"] == 1
    assert data["human_f1"]["value"] == pytest.approx(2 / 3)


def test_codes_that_a_human_did_not_look_for_count_against_nobody(tmp_path):
    events = [row(code="141"), row(code="042")]
    gold = {"ann": events, "bo": events[:1]}
    data = scored(tmp_path, gold, {"sys": events}, covered_codes={"bo": ["14", "18/19"]})
    assert counts(data["recall"]["ann"]["bo"]["absolute"]) == (1, 1)
    assert counts(data["found_by_humans"]["sys"]["gold"]["bo"]) == (1, 1)
    assert data["coverage"]["bo"]["codes"] == ["14", "18", "19"]


def test_a_targeted_document_counts_for_its_code_and_takes_related_matches(tmp_path):
    gold = [row("t1", "061"), row("t1", "141")]
    covered = {"ann": listed("t1", code="6")}
    data = scored(tmp_path, {"ann": gold}, {"sys": [row("t1", "070")]}, covered=covered)
    assert counts(data["criteria"]["primary"]["targeted"]["ann"]["06"]["sys"]) == (1, 1)
    assert data["recall"]["ann"]["sys"]["absolute"]["value"] is None
    assert "Left out: 1 event of ann" in data["warnings"][0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"covered": {"ann": listed("d1", code="141")}}, "line 2: Coverage goes by top-level"),
        ({"covered": {"ann": listed("", code="14")}}, "line 2: This row has no document id"),
        ({"covered": {"nan": listed("d1")}}, "no gold coder named 'nan'"),
        ({"covered_codes": {"": ["99"]}}, "'99' is none of CAMEO's"),
        ({"proposer": "ann"}, "no system named 'ann'"),
    ],
)
def test_a_mistaken_statement_is_refused(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        scored(tmp_path, {"ann": [row()]}, {"sys": [row()]}, **options)
