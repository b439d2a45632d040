import subprocess
import sys

import pytest

from adjudica.base.errors import InputError
from adjudica.base.progress import silent
from adjudica.text.cache import model_parses

TEXTS = {"d": "Rain fell.  It stopped.", "empty": "", "blank": " \n\n "}


def test_a_warm_cache_gives_the_same_parses_without_spacy():
    cold = model_parses("blank:en", TEXTS, silent)
    assert (cold["d"].sentences, cold["blank"].starts) == ([0, 0, 0, 1, 1, 1], [])
    expected = {name: tuple(parse) for name, parse in cold.items()}
    script = (
        "import sys; from adjudica.text.cache import model_parses\n"
        f"assert model_parses('blank:en', {TEXTS}, print) == {expected}\n"
        "assert 'spacy' not in sys.modules"
    )
    subprocess.run([sys.executable, "-c", script], check=True)


def test_a_changed_text_or_language_is_parsed_anew():
    model_parses("blank:en", {"d": "a b"}, silent)
    assert model_parses("blank:en", {"d": "don't"}, silent)["d"].starts == [0, 2]
    assert model_parses("blank:nl", {"d": "don't"}, silent)["d"].starts == [0]


def test_a_damaged_entry_is_parsed_anew(cache):
    cold = model_parses("blank:en", TEXTS, silent)
    for path in cache.rglob("*.json"):
        path.write_bytes(path.read_bytes()[:20])
    assert model_parses("blank:en", TEXTS, silent) == cold


def test_a_cache_that_cannot_be_written_only_costs_time(cache):
    cache.write_text("a file where the folder should be")
    assert len(model_parses("blank:en", TEXTS, silent)["d"].starts) == 6


def test_a_model_may_be_a_folder(tmp_path):
    import spacy

    spacy.blank("en").to_disk(tmp_path / "model")
    assert len(model_parses(str(tmp_path / "model"), TEXTS, silent)["d"].starts) == 6


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("fr_core_absent", "(?s)python -m spacy download fr_core_absent.*--model blank:fr"),
        ("blank:nowhere", "cannot load"),
        ("numpy", "cannot load"),
    ],
)
def test_a_missing_model_is_explained(model, message):
    with pytest.raises(InputError, match=message):
        model_parses(model, TEXTS, silent)
