"""Later files find their documents and annotators under the names that a team gives them."""

import json

import pytest

import adjudica
from tests.core.tasks.curation.curating import taking

pytestmark = pytest.mark.filterwarnings("ignore::adjudica.base.errors.AdjudicaWarning")

TEXTS = {"emma": "Ann met Bob", "old_town": "Dee saw Eve", "zed": "Hal hit Ida"}


def write(folder, stem, text, label, ending):
    """A file in which the first word has the label."""
    folder.mkdir(exist_ok=True)
    first, *rest = text.split()
    contents = {
        ".ann": f"T1\t{label} 0 3\t{first}\nE1\t{label}:T1\n",
        ".conll": "".join([f"{first}\tB-{label}\n", *(f"{word}\tO\n" for word in rest)]),
        ".jsonl": json.dumps({"text": text, "spans": [{"start": 0, "end": 3, "label": label}]}),
    }
    (folder / f"{stem}{ending}").write_text(contents[ending])
    if ending == ".ann":
        (folder / f"{stem}.txt").write_text(text)
    return folder


def team_session(tmp_path, ending, **options):
    for name in ("emma", "old_town"):
        write(tmp_path / "team", f"{name}_ann", TEXTS[name], "PER", ending)
        write(tmp_path / "team", f"{name}_bob", TEXTS[name], "ORG", ending)
    adjudica.new_curation(tmp_path / "s", annotations=tmp_path / "team", judges="kim", **options)
    return tmp_path / "s"


def versions(session):
    return {
        (item["doc_id"], *sorted(name for names in item["annotators"] for name in names))
        for item in adjudica.export(session, "items")
    }


def counts(result):
    return [result["sites"][name] for name in ("kept", "reopened", "new", "gone")]


@pytest.mark.parametrize("is_named", [True, False])
@pytest.mark.parametrize(
    ("ending", "events"), [(".ann", False), (".ann", True), (".conll", False), (".jsonl", False)]
)
def test_one_annotators_files_correct_a_teams(tmp_path, ending, events, is_named):
    session = team_session(tmp_path, ending, events=events)

    def extend(who, stem, label):
        folder = write(tmp_path / stem, stem, TEXTS[stem.removesuffix(f"_{who}")], label, ending)
        given = {"annotators": {who: folder}} if is_named else {"annotations": folder}
        return adjudica.extend(session, **given)

    result = extend("bob", "old_town_bob", "PER")
    assert (counts(result), result["documents"]["new"]) == ([1, 0, 0, 1], 0)
    assert counts(extend("cy", "emma_cy", "LOC")) == [0, 1, 0, 0]
    assert versions(session) == {("emma", "ann", "bob", "cy")}
    extend("bob", "zed_bob", "ORG")
    extend("ann", "zed_ann", "PER")
    if ending == ".conll" or (ending == ".ann" and not events):
        adjudica.import_decisions(session, taking(session, "ann"))
        adjudica.export(session, "corpus", output=tmp_path / "gold")
        assert {path.stem for path in (tmp_path / "gold").glob(f"*{ending}")} == {*TEXTS}
    assert len(versions(session)) == 2


def test_a_file_corrects_the_document_that_its_name_stood_for(tmp_path):
    folders = {
        "ann": write(tmp_path / "a", "emma", TEXTS["emma"], "PER", ".ann"),
        "bob": write(tmp_path / "b", "Novel 1", TEXTS["emma"], "ORG", ".ann"),
    }
    adjudica.new_curation(tmp_path / "s", annotators=folders, judges="kim")
    write(tmp_path / "b", "Novel 1", TEXTS["emma"], "PER", ".ann")
    result = adjudica.extend(tmp_path / "s", annotators={"bob": tmp_path / "b"})
    assert (counts(result), result["documents"]["new"]) == ([0, 0, 0, 1], 0)


def test_a_named_file_corrects_a_text_that_had_no_name(tmp_path):
    files = {
        who: write(tmp_path, who, TEXTS["emma"], label, ".jsonl") / f"{who}.jsonl"
        for who, label in (("ann", "PER"), ("bob", "ORG"))
    }
    adjudica.new_curation(tmp_path / "s", annotators=files, judges="kim")
    folder = write(tmp_path / "fix", "emma", TEXTS["emma"], "PER", ".conll")
    assert counts(adjudica.extend(tmp_path / "s", annotators={"bob": folder})) == [0, 0, 0, 1]


def test_a_known_text_under_a_new_name_is_pointed_out(tmp_path):
    session = team_session(tmp_path, ".ann")
    folder = write(tmp_path / "fix", "emma v2", TEXTS["emma"], "PER", ".ann")
    result = adjudica.extend(session, annotators={"bob": folder})
    assert result["documents"]["new"] == 1
    assert any("bob's emma v2 is emma" in warning for warning in result.warnings)


def test_only_the_files_that_count_are_warned_of(tmp_path):
    for who in ("ann", "bob"):
        (tmp_path / who).mkdir()
        (tmp_path / who / "d.conll").write_text("w\tner\tx\nAnn\tB-PER\tB-X\nBo\tI-LOC\tO\n")
    folders = {who: tmp_path / who for who in ("ann", "bob")}
    options = {"columns": {"tag": "ner", "token": "w"}, "judges": "kim"}
    first = adjudica.new_curation(tmp_path / "s", annotators=folders, **options)
    later = adjudica.extend(tmp_path / "s", annotators={"bob": folders["bob"]})
    assert "Not read: 2 spans in column x." in first.warnings
    assert later.warnings == [w for w in first.warnings if str(folders["ann"]) not in w]
    assert "batches" not in json.dumps(adjudica.report(tmp_path / "s"))


def test_copies_that_differ_by_white_space_at_an_edge_are_no_rivals():
    def row(end):
        return {"doc_id": "d", "text": "Ann met", "spans": [{"start": 0, "end": end, "label": "P"}]}

    result = adjudica.agree(annotators={"a": [row(3), row(4)], "b": [row(3)]}, matcher="offsets")
    assert result["disputes"] == []


def test_a_folder_is_read_without_the_provenance_of_a_corpus_in_it(tmp_path):
    session = team_session(tmp_path, ".jsonl")
    adjudica.import_decisions(session, taking(session, "ann"))
    (tmp_path / "out").mkdir()
    adjudica.export(session, "corpus", output=tmp_path / "out" / "gold.jsonl")
    assert counts(adjudica.extend(session, annotators={"bob": tmp_path / "out"})) == [0, 0, 0, 2]
