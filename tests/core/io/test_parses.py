"""Parses as other systems save them."""

import pytest

from adjudica.io.formats import conll
from tests.support.reading import file_at


@pytest.mark.parametrize("end", ["\n", "\r\n", "\r"])
def test_conllu_may_have_any_line_ends(tmp_path, end):
    lines = ["# text = Go", "1\tGo\t_\tVERB\t_\t_\t0\troot\t_\t_", ""]
    (path := tmp_path / "a.conllu").write_bytes(end.join(lines * 2).encode())
    sentences, _ = conll.read(file_at(path))
    assert [[word.form for word in words] for words in sentences] == [["Go"], ["Go"]]
