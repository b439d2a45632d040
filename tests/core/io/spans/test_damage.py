"""Whatever is done to a file, it gives sound spans or an InputError."""

import copy
import json
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from adjudica.base.errors import InputError
from tests.core.io.spans.samples import FILES, RECORDS, TEXT, read_each, write, zipped

PIECES = st.sampled_from(
    [*'\t\n\r |\\[]*_#;-09"<\0\ufeff🌧', "", "9" * 30, "[1]", "#Text=", "#T_CH=a|b\n", "ROLE_"]
)
EDITS = st.lists(st.tuples(st.integers(0, 999), st.integers(0, 6), PIECES), min_size=1, max_size=3)
VALUES = st.sampled_from([None, True, -1, 0, 4, 10**30, 1.5, "", "5", "\ud83c", [], {}, [[]], [{}]])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return write(tmp_path_factory.mktemp("damage"), {"news.txt": TEXT})


def check(folder, name, content):
    write(folder, {name: content})
    with suppress(InputError):
        read = read_each(folder / name, documents=folder)
        for doc_id, spans in read.spans["a"].items():
            text = read.texts[doc_id]
            assert (doc_id + text + "".join(span.label for span in spans)).encode()
            for span in spans:
                ends = [end for part in span.ranges for end in part]
                assert ends == sorted(set(ends))
                assert 0 <= ends[0] < ends[-1] <= len(text)


def edited(content, edits):
    for place, length, piece in edits:
        place %= len(content)
        content = content[:place] + piece.encode() + content[place + length :]
    return content


@pytest.mark.parametrize("name", ["news.ann", "news.tsv", "news.xmi", "spans.csv", "own.jsonl"])
@given(edits=EDITS)
def test_edited_bytes(folder, name, edits):
    check(folder, name, edited(FILES[name].encode(), edits))


@given(edits=EDITS)
def test_edited_zip(folder, edits):
    check(folder, "a.zip", edited(zipped({"news.tsv": FILES["news.tsv"]}), edits))


def slots(value):
    """Every container and key inside a JSON value."""
    if isinstance(value, dict | list):
        for key in value if isinstance(value, dict) else range(len(value)):
            yield value, key
            yield from slots(value[key])


@pytest.mark.parametrize("form", RECORDS)
@given(data=st.data())
def test_replaced_json_values(folder, form, data):
    records = copy.deepcopy([RECORDS[form]])
    for _ in range(data.draw(st.integers(1, 2))):
        container, key = data.draw(st.sampled_from(list(slots(records))))
        container[key] = copy.deepcopy(data.draw(VALUES))
    check(folder, "a.json", json.dumps(records))
