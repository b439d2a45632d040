"""A team's files as they lie give what the same files give in a folder for each annotator."""

import json
import shlex

import pytest
import spacy
from spacy.tokens import DocBin

import adjudica
from adjudica.base.errors import InputError
from adjudica.io.teams import KnownNames, shared_name, split_file_names

pytestmark = pytest.mark.filterwarnings("ignore::adjudica.AdjudicaWarning")

TEXTS = {"day_1": "Ann met Bob .", "day_2": "Eve saw Tom ."}
MARKED = {"kim": [0, 2], "lou_b": [0], "max": [2]}
"""The words that each annotator marks. All have three letters."""


def tags(text, marked):
    return "".join(f"{w}\t{'B-PER' if n in marked else 'O'}\n" for n, w in enumerate(text.split()))


def webanno(text, marked):
    rows = (
        f"1-{n + 1}\t{4 * n}-{4 * n + len(word)}\t{word}\t{'PER' if n in marked else '_'}\t\n"
        for n, word in enumerate(text.split())
    )
    head = "#FORMAT=WebAnno TSV 3.3\n#T_SP=webanno.custom.Entity|value\n\n\n"
    return f"{head}#Text={text}\n{''.join(rows)}"


def xmi(text, marked):
    spans = (
        f'<custom:Entity xmi:id="{n + 2}" sofa="1" begin="{4 * n}" end="{4 * n + 3}" value="PER"/>'
        for n in marked
    )
    members = " ".join(str(n + 2) for n in marked)
    return (
        '<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore" '
        f'xmlns:custom="http:///webanno/custom.ecore" xmi:version="2.0">{"".join(spans)}'
        f'<cas:Sofa xmi:id="1" sofaNum="1" sofaID="_InitialView" sofaString="{text}"/>'
        f'<cas:View sofa="1" members="{members}"/></xmi:XMI>'
    )


def offsets(marked):
    return [{"start": 4 * n, "end": 4 * n + 3, "label": "PER"} for n in marked]


def brat(text, marked):
    return "".join(
        f"T{n}\tPER {4 * n} {4 * n + 3}\t{text[4 * n :][:3]}\nE{n}\tPER:T{n}\n" for n in marked
    )


def event_row(text, marked):
    triggers = (span | {"text": text[span["start"] : span["end"]]} for span in offsets(marked))
    triggers = ({key: t[key] for key in ("text", "start", "end")} for t in triggers)
    return {"text": text, "events": [{"type": "Name", "trigger": t} for t in triggers]}


def table(text, marked):
    doc = next(doc for doc in TEXTS if TEXTS[doc] == text)
    rows = (f"{doc},{text},{4 * n},{4 * n + 3},PER\n" for n in marked)
    return "doc_id,text,start,end,label\n" + "".join(rows)


def label_studio(text, marked):
    values = ({"start": s["start"], "end": s["end"], "labels": ["PER"]} for s in offsets(marked))
    control = {"from_name": "label", "to_name": "text", "type": "labels"}
    annotation = {"completed_by": 1, "result": [control | {"value": value} for value in values]}
    return json.dumps([{"id": 1, "data": {"text": text}, "annotations": [annotation]}])


def docbin(text, marked):
    doc = spacy.blank("en")(text)
    doc.ents = [doc.char_span(*span.values()) for span in offsets(marked)]
    return DocBin(docs=[doc]).to_bytes()


FORMS = {
    "table": (".csv", table),
    "label studio": (".json", label_studio),
    "docbin": (".spacy", docbin),
    "tags": (".conll", tags),
    "webanno": (".tsv", webanno),
    "xmi": (".xmi", xmi),
    "brat": (".ann", brat),
    "jsonl": (".jsonl", lambda text, own: json.dumps({"text": text, "spans": offsets(own)})),
    "doccano": (
        ".jsonl",
        lambda text, own: json.dumps(
            {"id": 1, "text": text, "label": [[*span.values()] for span in offsets(own)]}
        ),
    ),
}
EVENTS = ".jsonl", lambda text, own: json.dumps(event_row(text, own))


def lay_out(folder, form, pattern):
    ending, write = form
    for doc, text in TEXTS.items():
        for who, marked in MARKED.items():
            path = folder / (pattern.format(doc=doc, who=who) + ending)
            path.parent.mkdir(parents=True, exist_ok=True)
            content = write(text, marked)
            path.write_bytes(content if isinstance(content, bytes) else content.encode())
            if ending == ".ann":
                path.with_name(f"{path.stem if '/' in pattern else doc}.txt").write_text(text)
    return folder


def check(found, annotators=MARKED):
    assert list(found["annotators"]) == list(annotators)
    assert list(found["documents"]) == list(TEXTS)


def agree(**inputs):
    return adjudica.agree(matcher="offsets", **inputs)


@pytest.mark.parametrize("form", FORMS)
def test_files_named_by_document_and_annotator(form, tmp_path, cli):
    folder = lay_out(tmp_path / "team", FORMS[form], "{doc}_{who}")
    check(found := agree(annotations=folder))
    assert found["f1"]["value"] == 0.5
    inspection = adjudica.inspect(folder)
    assert (inspection["counts"]["documents"], list(inspection["annotators"])) == (2, [*MARKED])
    assert "F1 is 50.0%" in cli(*shlex.split(inspection["command"])[1:], "--matcher", "offsets").out


@pytest.mark.parametrize("form", ["tags", "webanno", "brat"])
@pytest.mark.parametrize("pattern", ["{who}/{doc}_{who}", "{who}/{who}-{doc}"])
def test_equal_texts_under_different_names(form, pattern, tmp_path):
    found = agree(annotations=lay_out(tmp_path / "team", FORMS[form], pattern))
    check(found)
    assert found["f1"]["value"] == 0.5
    assert "renamed-documents" in [diagnostic["code"] for diagnostic in found["diagnostics"]]


def test_a_text_that_recurs_in_a_corpus_keeps_its_ids():
    def rows(*ids):
        return [
            {"doc_id": n, "text": "Yes" if n != "1" else "No!", "spans": offsets([0])} for n in ids
        ]

    found = agree(annotators={"a": rows("1", "2"), "b": rows("1", "3")})
    assert list(found["documents"]) == ["1"]
    assert "not compared: 2 and 3" in " ".join(found["answer"])


@pytest.mark.parametrize("form", ["tags", "webanno", "xmi", "jsonl"])
@pytest.mark.parametrize("pattern", ["{doc}_{who}", "{who}/{doc}"])
def test_an_empty_file_is_a_document_that_was_not_annotated(form, pattern, tmp_path):
    folder = lay_out(tmp_path / "team", FORMS[form], pattern)
    (folder / (pattern.format(doc="day_2", who="max") + FORMS[form][0])).write_text("\n")
    found = agree(annotations=folder)
    assert [len(pair["documents"]) for pair in found["annotator_pairs"]] == [2, 1, 1]
    assert "since empty" in " ".join(found["answer"])


def test_an_annotator_with_nothing_is_left_out_if_two_remain(tmp_path):
    folder = lay_out(tmp_path / "team", FORMS["tags"], "{who}/{doc}")
    (empty := tmp_path / "max.jsonl").touch()
    found = agree(annotators={"kim": folder / "kim", "lou_b": folder / "lou_b", "max": empty})
    check(found, ["kim", "lou_b"])
    assert "Left out, as their files are empty: max." in found["answer"]
    with pytest.raises(InputError, match=r"max\.jsonl"):
        agree(annotators={"kim": folder / "kim", "max": empty})


@pytest.mark.parametrize(
    "second",
    [
        "token\tkim\tmax\nEve\tB-PER\tO\nsaw\tO\tO\n",
        "token\tkim\tlou\tmax\nEve\tB-PER\t\tO\nsaw\tO\t\tO\n",
    ],
)
def test_a_column_that_some_files_lack(second, tmp_path, cli):
    (folder := tmp_path / "team").mkdir()
    (folder / "a.tsv").write_text(second)
    (folder / "b.tsv").write_text("token\tkim\tlou\tmax\nAnn\tB-PER\tB-PER\tO\nmet\tO\tO\tO\n")
    names = ["kim", "lou", "max"]
    found = agree(annotators=dict.fromkeys(names, folder), columns={f"{n}:tag": n for n in names})
    assert [list(pair["documents"]) for pair in found["annotator_pairs"]] == [
        ["b"],
        ["a", "b"],
        ["b"],
    ]
    command = adjudica.inspect(folder)["warnings"][0].partition(": adjudica ")[2]
    assert all(f"{name}:tag={name}" in command for name in names)
    assert "lou has no tags in column lou" in " ".join(cli(*shlex.split(command)).out.split())
    with pytest.raises(InputError, match="no column 'lu'"):
        agree(annotators=dict.fromkeys("ab", folder), columns={"a:tag": "kim", "b:tag": "lu"})


def check_events(path, cli):
    pairs = adjudica.agree(annotations=path, events=True)["coder_pairs"]
    assert [(*p["coders"], p["documents"], p["trigger"]["matched"]) for p in pairs] == [
        ("kim", "lou_b", 2, 2),
        ("kim", "max", 2, 2),
        ("lou_b", "max", 2, 0),
    ]
    inspection = adjudica.inspect(path)
    assert (inspection["counts"]["documents"], list(inspection["annotators"])) == (2, [*MARKED])
    assert "Settle first" in cli(*shlex.split(inspection["command"])[1:]).out


@pytest.mark.parametrize("form", [EVENTS, FORMS["brat"]])
@pytest.mark.parametrize("pattern", ["{doc}_{who}", "{who}/{doc}"])
def test_a_folder_of_events(form, pattern, tmp_path, cli):
    check_events(lay_out(tmp_path / "team", form, pattern), cli)


def test_a_file_of_events_for_each_annotator(tmp_path, cli):
    (folder := tmp_path / "team").mkdir()
    (folder / "new.jsonl").touch()
    for who, marked in MARKED.items():
        rows = (event_row(text, marked) | {"doc_id": doc} for doc, text in TEXTS.items())
        (folder / f"{who}.jsonl").write_text("\n".join(map(json.dumps, rows)))
    check_events(folder, cli)


def test_a_folder_of_cameo_tables_is_known_for_events(tmp_path):
    for n in range(4):
        rows = f"doc_id,text,code,source,target\nd,Ann met Bob.,{'036' if n else '190'},Ann,Bob\n"
        (tmp_path / f"coder{n}.csv").write_text(rows)
    found = adjudica.agree(annotations=tmp_path)
    assert found["answer"][0].startswith("Among 6 pairs of coders, F1 runs from 0.0%")
    assert [(d["label"], d["count"]) for d in found["disputes"]] == [("036 / 190", 3)]


def test_events_that_name_their_annotator(tmp_path, cli):
    rows = [
        f"{doc},{text},Name,{text.split()[n]},{who}"
        for doc, text in TEXTS.items()
        for who, marked in MARKED.items()
        for n in marked
    ]
    (path := tmp_path / "team.csv").write_text("\n".join(["doc_id,text,type,trigger,Coder", *rows]))
    check_events(path, cli)
    made = adjudica.new_curation(tmp_path / "gold", annotations=path, events=True, judges=["eve"])
    assert made["items"]


@pytest.mark.parametrize("form", ["tags", "webanno", "xmi", "brat"])
@pytest.mark.parametrize("is_lone", [False, True])
def test_an_export_keeps_the_names_of_documents(form, is_lone, tmp_path):
    ending = FORMS[form][0]
    folder = lay_out(
        tmp_path / "team", FORMS[form], "{who}/{doc}_{who}" if is_lone else "{doc}_{who}"
    )
    files = {who: sorted((folder / who).glob(f"*{ending}")) for who in MARKED}
    inputs = {"annotators": files} if is_lone else {"annotations": folder}
    adjudica.new_curation(session := tmp_path / "gold", judges=["eve"], **inputs)
    items = adjudica.export(session, "items")
    adjudica.import_decisions(
        session, [{"item": i["item"], "judge": "eve", "verdict": "1"} for i in items]
    )
    adjudica.export(session, "corpus", output=tmp_path / "out")
    assert sorted(path.stem for path in (tmp_path / "out").glob(f"*{ending}")) == list(TEXTS)


@pytest.mark.parametrize("tool", ["doccano", "label studio"])
@pytest.mark.parametrize(("names", "expected"), [("xy", ["x", "y"]), ("xx", ["1", "2"])])
def test_a_tool_keeps_the_names_that_its_documents_came_with(tool, names, expected, tmp_path):
    for who, marked in MARKED.items():
        rows = []
        for number, (name, text) in enumerate(zip(names, TEXTS.values(), strict=True), 1):
            row = json.loads(FORMS[tool][1](text, marked))
            row = (row if tool == "doccano" else row[0]) | {"id": number}
            row.get("data", row)["doc_id"] = name
            rows.append(row)
        (tmp_path / f"{who}.json").write_text(json.dumps(rows))
    found = agree(annotators={who: tmp_path / f"{who}.json" for who in MARKED})
    assert list(found["documents"]) == expected


@pytest.mark.parametrize(
    ("names", "expected"),
    [
        (["emma_ann", "emma_bob"], "emma"),
        (["emma", "emma (1)"], "emma"),
        (["ann.emma", "bob.emma"], "emma"),
        (["emma", "emmy"], "emma"),
        (["ann", "bob"], ""),
    ],
)
def test_shared_name(names, expected):
    assert shared_name(names, {"ann", "bob"}) == expected


def test_one_annotators_numbered_documents_are_no_team():
    assert split_file_names({f"doc_{n}": {max(n, 1)} for n in range(6)}, KnownNames()) == {}
