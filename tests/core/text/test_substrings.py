import random
import re

import pytest

from adjudica.text import substrings
from adjudica.text.substrings import Substrings


@pytest.mark.parametrize("alphabet", ["ab ", "aé😀\ud83d\0", "abcdefghij"])
def test_the_index_finds_what_a_scan_does(monkeypatch, alphabet):
    monkeypatch.setattr(substrings, "_LONG", 10)
    monkeypatch.setattr(substrings, "_SCANS", 20)
    rng = random.Random(1)
    text = "".join(rng.choices(alphabet, k=500))
    index = Substrings(text)
    starts = rng.choices(range(500), k=200)
    quoted = [text[start : start + rng.randint(1, 12)] for start in starts]
    others = ["".join(rng.choices(alphabet, k=6)) for _ in range(100)]
    for sought in (*quoted, *others, text, text[:5], text[-5:], "z" + text[:8], text + "z"):
        expected = [match.start() for match in re.finditer(f"(?={re.escape(sought)})", text)]
        assert list(index.find_all(sought)) == expected
        assert index.find(sought) == (expected[0] if expected else None)
    assert index.find("") is None
