"""A curation of files with attributes and links, of which format 2 compared only the spans."""

import shutil
from pathlib import Path

import pytest

import adjudica
from adjudica.io.options import ReadOptions
from tests.core.tasks.curation.curating import taking
from tests.support.reading import read_spans


@pytest.fixture(autouse=True)
def _session(cli):
    shutil.copytree(Path(__file__).with_name("format-2") / "linked-curation", "linked")
    Path("linked/journals").mkdir(exist_ok=True)  # Git stores no empty folder.


def work_in(folder):
    return read_spans({"a": [Path(folder)]}, [], ReadOptions()).annotated["a"]["news"]


@pytest.mark.parametrize("whose", ["first", "second"])
def test_the_version_taken_goes_out_with_its_structure(cli, whose):
    adjudica.import_decisions("linked", taking("linked", whose, "eve"))
    notice = " ".join(cli("export", "linked", "corpus", "-o", "gold").err.split())
    assert work_in("gold") == work_in(next(Path("linked").glob(f"**/inputs/*/{whose}")))
    assert "At 2 places the annotators differ in them and no decision says" in notice


def test_each_event_is_that_of_the_version_taken_at_its_site(cli):
    first, second = (taking("linked", whose, "eve") for whose in ("first", "second"))
    adjudica.import_decisions("linked", [first[0], second[1]])
    cli("export", "linked", "corpus", "-o", "gold")
    gold = work_in("gold")
    events = [link for link in gold.links if link.kind == "event"]
    assert [([s.words(gold.text) for s in e.spans], e.attributes) for e in events] == [
        (["met", "Mara", "Tilo"], ()),
        (["left", "Daro", "Kest"], (("Negated", "true"),)),
    ]
