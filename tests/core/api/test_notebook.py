"""What a notebook hands over is read as it was meant, or refused by name."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest

import adjudica
from tests.core.api.test_inputs import ROWS, new

TEMPORARY = f"{tempfile.gettempdir()}/adjudica-"
FRAME = pd.DataFrame(ROWS)
FORMS = {
    "columns": lambda: FRAME.to_dict("list"),
    "tuples": lambda: FRAME.itertuples(index=False),
    "series": lambda: (row for _, row in FRAME.iterrows()),
    "periods": lambda: FRAME.astype("category").assign(month=pd.Period("2020-01")),
    "bytes": lambda: pl.DataFrame(ROWS).with_columns(digest=b"\xff"),
    "objects": lambda: pl.DataFrame(ROWS).with_columns(pl.Series("o", [object()] * len(ROWS))),
}


def items(name):
    return adjudica.export(name, "items")


@pytest.mark.parametrize("form", FORMS)
def test_other_shapes_of_a_table_are_that_table(form):
    new("rows", ROWS)
    new("other", FORMS[form]())
    assert items("other") == items("rows")


def test_documents_may_be_a_series():
    texts = pd.Series({"a": "one two three four five", "b": "one two three four five six"})
    assert adjudica.corpus_dedupe(texts, output="kept.csv")["dropped"] == 1


def test_an_open_file_is_not_taken_for_a_list_of_paths():
    Path("a.csv").write_text("doc_id,code\n")
    with Path("a.csv").open() as file, pytest.raises(adjudica.InputError, match="Give a path"):
        new("s", file)


@pytest.mark.parametrize("seed", [np.int64(7), np.float64(7), 7.0, "7"])
def test_a_seed_of_any_type_gives_the_session_of_that_number(seed):
    new("plain", ROWS)
    numbers = {"per_code": np.int64(4), "sentence_bases": np.int64(1), "ask_subcode": np.True_}
    new("other", ROWS, seed=seed, plain_text=0, **numbers)
    assert items("other") == items("plain")
    assert adjudica.report("other")["signature"]["seed"] == 7
    adjudica.team_add("other", "bo")
    assert adjudica.team_double("other", np.float32(1))["double_judged"] == 12


@pytest.mark.parametrize("options", [{"seed": 1.5}, {"seed": True}, {"double": "half"}])
def test_what_is_no_such_number_makes_no_session(options):
    with pytest.raises(adjudica.InputError, match=f"{next(iter(options))} takes a"):
        new("s", ROWS, **options)
    assert not Path("sessions").exists()


def test_a_misspelt_keyword_is_told_under_the_name_that_was_called():
    with pytest.raises(TypeError, match=r"new_events\(\) .* 'column'. Did you mean 'columns'"):
        new("s", ROWS, column={})


@pytest.mark.parametrize("table", [pd.DataFrame, pl.DataFrame])
def test_agreement_reads_a_frame_by_rows_and_nan_as_missing(table):
    expected = adjudica.agreement([[1, 1, None], [0, 0, None], [1, 0, 1]])
    columns = {"ann": [1, 0, 1], "bob": [1, 0, 0], "cyd": [np.nan, np.nan, 1.0]}
    assert adjudica.agreement(table(columns)) == expected
    assert adjudica.agreement([[1, 1, np.nan], [0, 0, pd.NA], [1, 0, 1]]) == expected


def test_a_remedy_names_no_temporary_file():
    with pytest.raises(adjudica.InputError, match=r"adjudica\.inspect") as caught:
        new("s", [{"foo": 1}])
    assert TEMPORARY not in str(caught.value)


def test_no_result_or_session_names_a_temporary_file():
    spans = [{"start": start, "end": 7, "label": "E"} for start in (0, 6)]
    rows = [{"doc_id": "d", "text": "Rebels shelled Goma.", "spans": spans}]
    other = [rows[0] | {"spans": [{"start": 0, "end": 14, "label": "E"}]}]
    work = {"annotators": {"a": rows, "b": other}, "model": "blank:en"}
    result = adjudica.agree(**work)
    assert [row["file"] for row in result["set_aside"]] == ["annotators['a']"]
    made = [result, adjudica.new_spans("spans", judges="ann", **work), new("events", ROWS * 2)]
    texts = [f"{each}{each._repr_html_()}" for each in made]
    texts += [str(path.read_bytes()) for path in Path("sessions").rglob("*") if path.is_file()]
    assert not [text for text in texts if TEMPORARY in text]


def test_a_warning_is_told_at_the_callers_line():
    Path("a.csv").write_text("doc_id,code,source,target,text\nd,42,Bo,Peru,Bo visited Peru.\n")
    with pytest.warns(adjudica.AdjudicaWarning) as caught:
        adjudica.new_events("s", systems={"a": "a.csv"}, judges="ann")
    assert [each.filename for each in caught] == [__file__]


def test_calls_in_threads_keep_their_own_encodings():
    Path("a.csv").write_bytes(b"doc_id,code,source,target,text\nd,042,\xb9,B,\xb9 met B.\n")
    names = ["cp1250", "cp1251"]
    with ThreadPoolExecutor(2) as threads:
        list(threads.map(lambda name: new(name, "a.csv", encoding=name), names))
    assert [items(name)[0]["source"] for name in names] == ["ą", "№"]
