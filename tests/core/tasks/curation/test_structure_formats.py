"""Whole annotations go through a curation, and come out in each format that holds them."""

import json
from itertools import permutations

import pytest

import adjudica
from tests.core.io.spans.samples import read_each, zipped
from tests.core.tasks.curation.curating import brat_session
from tests.core.tasks.curation.test_structure import gold_of
from tests.support.independent import INDEPENDENT
from tests.support.structures import HELD, output_name, random_versions, structure, write_new

pytestmark = pytest.mark.filterwarnings("ignore::adjudica.AdjudicaWarning")


def structure_in(path):
    [document] = read_each(path).annotated["a"].values()
    return structure(document)


@pytest.mark.parametrize("key", HELD)
def test_one_annotators_version_everywhere_gives_back_their_work(tmp_path, key):
    for seed, order in enumerate(permutations("abc")):
        team, folder = (
            dict(zip("abc", random_versions(seed, key, 3), strict=True)),
            tmp_path / str(seed),
        )
        files = {name: write_new(team[name], key, folder / name) for name in order}
        back = "back.json" if key == "doccano" else f"back-{output_name(key)}"
        for path in gold_of(folder, files, "c", (back, None), (output_name(key), key)):
            assert structure_in(path) == structure(team["c"]), (seed, path.name)
            assert INDEPENDENT.get(key, structure_in)(path) == structure(team["c"]), (
                seed,
                path.name,
            )


@pytest.mark.parametrize("key", ["webanno", "xmi", "uima-json"])
def test_a_project_gives_back_either_users_work(tmp_path, key):
    team = dict(zip("ab", random_versions(1, key), strict=True))
    members = {"exportedproject.json": "{}"}
    for name, version in team.items():
        [file] = write_new(version, key, tmp_path / name).glob("d.*")
        members[f"annotation/d.txt/{name}{file.suffix}"] = file.read_bytes()
    (project := tmp_path / "project.zip").write_bytes(zipped(members))
    for name in team:
        [path] = gold_of(tmp_path / name, dict.fromkeys(team, project), name, ("back", None))
        assert structure_in(path) == structure(team[name])


def test_tags_are_refused_until_the_structure_is_left_out(cli, tmp_path):
    ann = "T1\tPER 0 3\tAnn\nT2\tPER 12 14\tBo\nR1\tKnows Arg1:T1 Arg2:T2\nA1\tSure T1\n"
    session = brat_session(tmp_path, a=ann, b=ann)
    with pytest.raises(adjudica.InputError, match="--without attributes --without relations"):
        adjudica.export(session, "corpus", output=tmp_path / "tags", format="bio")
    with pytest.raises(adjudica.InputError, match="cannot be 'spans'"):
        adjudica.export(session, "corpus", output=tmp_path / "tags", without="spans")
    cli(
        "export",
        "s",
        "corpus",
        "-o",
        "tags",
        "--format",
        "bio",
        "--without",
        "attributes",
        "--without",
        "Relations",
    )
    assert (tmp_path / "tags/d.tsv").read_text().count("B-PER") == 2
    cli("export", "s", "corpus", "-o", "d.jsonl", "--format", "doccano", "--without", "attributes")
    assert [r["type"] for r in json.loads((tmp_path / "d.jsonl").read_text())["relations"]] == [
        "Knows"
    ]
