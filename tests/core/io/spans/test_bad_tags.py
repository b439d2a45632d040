"""All bad tags of a run are listed at once, and a look-alike is named."""

import pytest

from adjudica.base.errors import InputError
from tests.core.io.spans.samples import lines, read_each, write

GOOD = "Ann\tB-PER\nmet\tO\nBo\tB-PER\nin\tO\nRome\tB-LOC\n.\tO\n"


def refusal(*paths):
    with pytest.raises(InputError) as error:
        read_each(*paths)
    return str(error.value)


def test_one_error_lists_every_annotators_bad_tags(tmp_path):
    rows = lines({"tokens": ["Ann", "ran"], "tags": ["B_PER", "O"]})
    files = {
        "a/one.tsv": GOOD.replace("met\tO", "met\t\u041e").replace("in\tO", "in\t\u041e"),
        "a/two.tsv": GOOD.replace(".\tO", ".\t0") + "lost\n",
        "b/one.tsv": GOOD.replace("B-LOC", "LOC"),
        "c.jsonl": rows,
    }
    write(tmp_path, files)
    listed = refusal(*(tmp_path / name for name in ("a", "b", "c.jsonl")))
    assert listed.replace(f"{tmp_path}/", "").splitlines()[:-1] == [
        "a/one.tsv, line 2: this is the first of 6 bad tags.",
        "a/one.tsv, lines 2, 4: '\u041e' in column 2 is no tag: it has the look-alike Cyrillic "
        "capital letter o (U+041E) in place of O.",
        "a/two.tsv, line 6: '0' in column 2 is no tag: it has the look-alike digit zero (U+0030) "
        "in place of O.",
        "a/two.tsv, line 7: The rows have 2 columns, and this one has 1.",
        "b/one.tsv, line 5: 'LOC' in column 2 is no tag.",
        """c.jsonl, line 1: 'B_PER' in "tags" is no tag.""",
    ]


@pytest.mark.parametrize(
    ("content", "line", "twin"),
    [
        ("So\t\u039f\n" + GOOD, 1, "Greek capital letter omicron"),
        (GOOD + "#rome\t\u041e\n", 7, "Cyrillic"),
        (GOOD + "Cy\t\u0412-PER\n", 7, "in place of B"),
        (GOOD + "Cy\tB\u2013PER\n", 7, "en dash"),
        (GOOD + "Cy\tl-PER\n", 7, "small letter l"),
        (GOOD + "so\tO\u200b\n", 7, "zero width space"),
        ("so\t0\n" * 9 + "Ann\tB-PER\n", 1, "digit zero"),
        ("so\t\u041e\n" * 9, 1, "Cyrillic"),
    ],
)
def test_a_lookalike_is_named_wherever_it_stands(tmp_path, content, line, twin):
    listed = refusal(write(tmp_path, {"d.tsv": content}) / "d.tsv")
    assert f"line {line}:" in listed
    assert twin in listed
