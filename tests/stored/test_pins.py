"""What stored sessions rest on. A change to any value needs a new format."""

import json
import re
import shutil
from pathlib import Path

import pytest
from msgspec import NODEFAULT, UNSET, inspect, to_builtins

import adjudica
from adjudica.base.hashes import item_id, seeded_key
from adjudica.io.options import ReadOptions
from adjudica.session.folder import Key, Manifest, Roster
from adjudica.session.records import Decision, Example, PracticeAnswer, Ruling, SawScores, SignOff
from adjudica.tasks.actors.key import ActorKey
from adjudica.tasks.coding.key import CodingSettings
from adjudica.tasks.curation.key import CurationKey, EventCurationKey
from adjudica.tasks.events.key import EventKey
from adjudica.tasks.kinds import KINDS
from adjudica.tasks.spans.key import SpanKey

pytestmark = pytest.mark.usefixtures("cli")

STORED = Path(__file__).with_name("format-2")

PASSAGES = {
    "plain": ("Kelvara met Tilo.", "Kelvara", "Tilo"),
    "capitals": ("KELVARA MET TILO", "KELVARA", "TILO"),
    "composed": ("V\u00e9ri met S\u00f8ren.", "V\u00e9ri", "S\u00f8ren"),
    "combining": ("Ve\u0301ri met Tilo q\u0301.", "Ve\u0301ri", "Tilo"),
    "brackets": ("Kelvara -LRB- north -RRB- met Tilo 's envoy .", "Kelvara", "Tilo 's envoy"),
    "punctuation": ("“Al-Senn” — O’Dor met 3.5% of_them…", "“Al-Senn” — O’Dor", "3.5% of_them"),
    "escape": ("Kelvara\\nmet\tTilo.", "Kelvara", "Tilo"),
    "casing": ("İlkay of Straße met ΟΔΟΣ.", "İlkay of Straße", "ΟΔΟΣ"),
    "width": ("The \ufb01rm met \uff34ilo\u00a0².", "\ufb01rm", "\uff34ilo\u00a0²"),
    "cyrillic": ("Кельвара met Жилищный Фонд.", "Кельвара", "Жилищный Фонд"),
    "chinese": ("凯尔瓦拉 met 蒂洛。", "凯尔瓦拉", "蒂洛"),
    "marks": ("केलवारा met تِيلُو 🙂", "केलवारा", "تِيلُو"),
}

STORY = (
    "Dr. Véri met Gen. Tilo in the U.S. They spoke of J. Senn. “Is it over?” she asked. "
    "It cost 3.5 million… Nobody paid! (So they said.) Prices rose. then fell.\n"
    "A heading\n\nanother part begins. 他们走了。我们来了\uff01The end"
)
WRAPPED = "The envoy flew to\nthe coast and met\nTilo there. No. 5 stayed.\r\n\r\nIt rained."
LOWER_CASE = "the envoy left. mr. tilo stayed. it rained."


def sealed(path):
    return json.loads(Path(path).read_bytes())["data"]


def key_of(session):
    return sealed(f"{session}/batches/0001/key/key.json")


def items_of(rows, **options):
    options = {"judges": ["ann"], "seed": 7, "per_code": 500} | options
    adjudica.new_events("./s", systems={"mine": rows}, **options)
    return adjudica.export("s", "items")


def cameo_event(text, source, target):
    return {"text": text, "code": "040", "source": source, "target": target}


def role_event(text, source, target):
    arguments = [{"role": "Host", "text": target}, {"role": "First_Guest", "text": source}]
    event = {"type": "Contact.Meet", "trigger": "met", "arguments": arguments}
    return {"text": text, "events": [event]}


def test_seeded_keys_and_item_ids():
    assert seeded_key(7, "draw") == "ba4e2fd6d9412ef6"
    assert seeded_key(10**15 - 1, "order", "Véri 蒂", 3, None, ["a", 1.5]) == "ed10a12e8f2c779a"
    assert item_id(7, 2**64 - 1) == "i785cba48ecb1ac0c"
    assert item_id(0, "d1", (0, 5), "é") == "i0c95abd23874eb02"


def test_the_fingerprints_of_cameo_events():
    rows = [{"doc_id": name, **cameo_event(*parts)} for name, parts in PASSAGES.items()]
    assert {row["doc_id"]: row["item"] for row in items_of(rows)} == {
        "chinese": "i9835d69579705a55",
        "punctuation": "i059616d007a31228",
        "casing": "i09738ff709a99d67",
        "combining": "i18883da6d1e00d58",
        "brackets": "i639227209466a662",
        "plain": "iad20aa30dd47d1c4",
        "escape": "i6663f53bba585cda",
        "width": "i8e46d15f0a587e3d",
        "marks": "ide5360e763148b77",
        "cyrillic": "i20c852a2bdbfb188",
        "composed": "ib9d800bd65b0db4b",
        "capitals": "i839b8a782f4ed43a",
    }


def test_the_fingerprints_of_events_with_roles():
    rows = [{"doc_id": name, **role_event(*parts)} for name, parts in PASSAGES.items()]
    assert {row["doc_id"]: row["item"] for row in items_of(rows)} == {
        "chinese": "i0b7fb56d07f4f903",
        "brackets": "icebc9dc83ea768d7",
        "cyrillic": "i821e01ae563445d0",
        "marks": "id82797d8b96edda5",
        "escape": "i73859f87511d347e",
        "capitals": "i40f311c9e118de39",
        "combining": "i956c69adea557404",
        "composed": "id9811f3e03dfdec3",
        "width": "i0c64401968460376",
        "punctuation": "i15341d372f85af95",
        "casing": "ic13fcb4b7f2ebcd6",
        "plain": "i44dfcf5a833cb688",
    }


def test_the_fingerprints_of_nested_and_negated_events():
    Path("brat").mkdir()
    Path("brat/d.txt").write_bytes(b"Tilo did not order the attack on Ansel.")
    Path("brat/d.ann").write_bytes(
        b"T1\tActor 0 4\tTilo\nT2\tOrder 13 18\torder\nT3\tAttack 23 29\tattack\n"
        b"T4\tPlace 33 38\tAnsel\nE1\tAttack:T3 Target:T4\nE2\tOrder:T2 Agent:T1 Theme:E1\n"
        b"A1\tNegation E2\n"
    )
    assert {row["code"]: row["item"] for row in items_of("brat")} == {
        "Attack": "i04de0b95e057fcc9",
        "Order": "i1696386660bd6eaa",
    }


def test_the_fingerprints_of_an_event_that_recurs_in_a_document():
    event = {"doc_id": "d", **cameo_event(*PASSAGES["plain"])}
    rows = [event | {"sentence_number": number} for number in (1, 3)]
    assert [row["item"] for row in items_of(rows)] == ["i9f10e66014eebab0", "iffc77c9b8dc1b97a"]


def drawn_documents(make_event):
    rows = [{"doc_id": str(number), **make_event(*PASSAGES["plain"])} for number in range(40)]
    documents = {row["item"]: int(row["doc_id"]) for row in items_of(rows, per_code=8)}
    [drawn] = key_of("s")["systems"]["mine"]["draws"].values()
    return {"drawn": [documents[item] for item in drawn], "judged": list(documents.values())}


def test_the_draw_order_of_cameo_events():
    assert drawn_documents(cameo_event)["drawn"] == [34, 15, 18, 39, 36, 1, 7, 29]


def test_the_draw_order_of_cameo_events_before_format_3(monkeypatch):
    monkeypatch.setattr(ReadOptions, "legacy_rules", True)
    assert drawn_documents(cameo_event) == {
        "drawn": [32, 5, 30, 23, 12, 28, 35, 1],
        "judged": [28, 12, 32, 30, 1, 5, 35, 23],
    }


def test_the_draw_order_of_events_with_roles():
    assert drawn_documents(role_event) == {
        "drawn": [14, 12, 1, 15, 19, 4, 38, 39],
        "judged": [12, 39, 19, 14, 4, 38, 15, 1],
    }


def sentences_of_cameo_events(text):
    """Code every sentence number once, and return each item's id and sentence."""
    event = {"doc_id": "d", "code": "040", "target": "Tilo"}
    rows = [event | {"sentence_number": n, "source": f"Actor {n:02}"} for n in range(1, 16)]
    items = items_of(rows, documents={"d": text}, sentence_bases={"mine": 1})
    return [(row["item"], row["text"]) for row in sorted(items, key=lambda row: row["source"])]


def sentences_of_role_events(text):
    """Make every word a trigger, and return the passages in order."""
    events = [
        {"type": f"T{word.start():03}", "trigger": {"start": word.start(), "end": word.end()}}
        for word in re.finditer(r"\w+", text)
    ]
    items = items_of([{"doc_id": "d", "text": text, "events": events}])
    return list(dict.fromkeys(row["text"] for row in sorted(items, key=lambda row: row["code"])))


def test_cameo_sentences_in_running_text():
    assert sentences_of_cameo_events(STORY) == [
        ("ida659c8afd7fcbb7", "Dr. Véri met Gen. Tilo in the U.S. They spoke of J. Senn."),
        ("iff82e26b7c85eb23", "“Is it over?” she asked."),
        ("i4c004f0297b78bda", "It cost 3.5 million…"),
        ("i77b3387ad2700bb0", "Nobody paid!"),
        ("i9a0b17d7fcd81681", "(So they said.)"),
        ("i262504138b21d756", "Prices rose. then fell."),
        ("iadfd573ead444b87", "A heading"),
        ("i1e1215d8f82f1750", "another part begins."),
        ("i81effb20335bbb4b", "他们走了。"),
        ("i8877dfc08bf6b307", "我们来了\uff01"),
        ("ic05cc1bf9dbb5335", "The end"),
    ]


def test_cameo_sentences_in_wrapped_text():
    assert sentences_of_cameo_events(WRAPPED) == [
        ("if6e67fbcd1693ef6", "The envoy flew to the coast and met Tilo there."),
        ("i2523da8240a138f4", "No. 5 stayed."),
        ("i9b6ebaaa0637af49", "It rained."),
    ]


def test_cameo_sentences_in_lower_case():
    assert sentences_of_cameo_events(LOWER_CASE) == [
        ("i4143096217298831", "the envoy left. mr. tilo stayed. it rained.")
    ]


def test_role_sentences_in_running_text():
    assert sentences_of_role_events(STORY) == [
        "Dr. Véri met Gen. Tilo in the U.S. They spoke of J. Senn.",
        "“Is it over?” she asked.",
        "It cost 3.5 million…",
        "Nobody paid!",
        "(So they said.)",
        "Prices rose. then fell.",
        "A heading",
        "another part begins.",
        "他们走了。",
        "我们来了\uff01",
        "The end",
    ]


def test_role_sentences_in_wrapped_text():
    assert sentences_of_role_events(WRAPPED) == [
        "The envoy flew to the coast and met Tilo there.",
        "No. 5 stayed.",
        "It rained.",
    ]


def test_role_sentences_in_lower_case():
    assert sentences_of_role_events(LOWER_CASE) == [
        "the envoy left.",
        "mr. tilo stayed.",
        "it rained.",
    ]


def write_folder():
    files = {
        "b.txt": "Kelvara met Tilo.",
        "b.ann": "T1\tPER 0 7\tKelvara\n",
        "later/a-\u00f8.txt": "Tilo left.",
        "later/a-\u00f8.ann": "T1\tPER 0 4\tTilo\n",
        "notes.md": "This is no text.",
        ".hidden.txt": "This is hidden.",
    }
    Path("folder/later").mkdir(parents=True)
    for name, text in files.items():
        Path("folder", name).write_bytes(text.encode())


def hashes():
    return {entry["name"]: entry["sha256"] for entry in key_of("s")["inputs"]}


def test_the_hashes_of_a_file_and_of_a_folder_of_documents():
    write_folder()
    Path("events.csv").write_bytes(b"doc_id,text,code,source,target\r\nb,Kelvara met Tilo.,040,K,T")
    items_of("events.csv", documents="folder")
    assert hashes() == {
        "mine": "70893a1e5774a0016c2640128c23f45628a93210e9c2c8c4538278f893cd3607",
        "documents": "7e6e7f319335e9d69941f4a4e10ad5cbecd04ec4bfe0fe63b26c9a796901688e",
    }


def test_the_hash_of_a_folder_of_events():
    write_folder()
    Path("folder/b.ann").write_bytes(b"T1\tMeet 8 11\tmet\nE1\tMeet:T1\n")
    items_of("folder")
    assert hashes() == {"mine": "7e6e7f319335e9d69941f4a4e10ad5cbecd04ec4bfe0fe63b26c9a796901688e"}


def test_the_hashes_of_folders_without_a_role():
    write_folder()
    shutil.copytree("folder", "other")
    Path("other/b.ann").write_bytes(b"T1\tORG 0 7\tKelvara\n")
    adjudica.new_curation("./s", annotators={"a": "folder", "b": "other"}, judges=["ann"], seed=7)
    assert hashes() == {
        "a": "0856dff4365569359b5d229a16e58fd48140851fa1b770ded1512e2531696aab",
        "b": "5cf35c3ab725d60c5f13a1f974c8fc942058a3141b87e2e487d87cbf0ddba527",
    }


UNNAMED = [PASSAGES[name] for name in ("plain", "combining", "brackets", "casing", "marks")]


def test_the_document_ids_that_cameo_events_take_from_their_text():
    items = items_of([cameo_event(*parts) for parts in UNNAMED])
    assert sorted((row["item"], row["doc_id"]) for row in items) == [
        ("i15aab05542e91b5d", "text-f714884d4b3f"),
        ("ib4a4f3de5bef31de", "text-615794be73e4"),
        ("ibf3b407b30247ae6", "text-795329f7e279"),
        ("iedc99137a4d19ede", "text-fc4f99a52ee7"),
        ("ifba3e1e039012881", "text-1ca1e2f0a2bd"),
    ]


def test_the_document_ids_that_events_with_roles_take_from_their_text():
    items = items_of([role_event(*parts) for parts in UNNAMED])
    assert sorted((row["item"], row["doc_id"]) for row in items) == [
        ("i2a7b7d4c4a3618f6", "text-fc4f99a52ee7"),
        ("i6303ea9a262ce3f0", "text-1ca1e2f0a2bd"),
        ("i9ada00de9f5aaaf2", "text-615794be73e4"),
        ("ie7591658713ad7f8", "text-f714884d4b3f"),
        ("if3201234cd0fc4fb", "text-795329f7e279"),
    ]


def test_the_document_ids_that_spans_take_from_their_text():
    annotators = {
        label: [{"text": text, "label": [[0, len(source), label]]} for text, source, _ in UNNAMED]
        for label in ("PER", "ORG")
    }
    adjudica.new_curation("./s", annotators=annotators, judges=["ann"], seed=7)
    assert sorted(row["doc_id"] for row in adjudica.export("s", "items")) == [
        "text-432b8f80a1d8",
        "text-7662c7e57aa5",
        "text-c606bb49644d",
        "text-e2a866f7376d",
        "text-fe0db255e8a4",
    ]


def test_an_item_is_stored_as_an_array():
    items_of([{"doc_id": "d", **cameo_event(*PASSAGES["plain"])}])
    [item] = sealed("s/batches/0001/items.json")
    assert item[:6] == [
        "i9f10e66014eebab0",
        "04",
        "04",
        [3, "8f9d2182e1b08d26"],
        "d",
        "Kelvara met Tilo.",
    ]
    assert item[6] == {
        "code": "040",
        "source": "Kelvara",
        "target": "Tilo",
        "marks": [[0, 7, "source"], [12, 16, "target"]],
        "before": "",
        "after": "",
    }


def topped_up(session):
    shutil.copytree(STORED / "memory" / session, "s")
    assert adjudica.check("s")["sound"]
    adjudica.extend("s", per_code=3)
    return [row["item"] for row in adjudica.export("s", "items")]


def test_a_session_made_from_a_frame_tops_up_with_the_same_items():
    assert topped_up("frame") == [
        "i9b75692d2cdf5706",
        "i4dc22f0451eb0dbc",
        "i01b6900ff4dca2ac",
        "ie949ef46e2dcbe23",
        "icae257f077616c1f",
        "id8e7125599ea85d2",
    ]


def test_a_session_made_from_rows_tops_up_with_the_same_items():
    assert topped_up("rows") == [
        "ie6b01b1c24b9e146",
        "ib1eb883582903bbe",
        "i43befbd6945b142f",
        "i170e39a8c722309f",
        "i9c7c7e94d6bbd455",
        "if5fc756aba412d10",
    ]


def stored_types():
    """Return the root types of a session's files and journals, named as in fields.json."""
    roots = {
        "manifest": Manifest,
        "team": Roster,
        "decision": Decision,
        "ruling": Ruling,
        "practice": PracticeAnswer,
        "sign-off": SignOff,
        "saw-scores": SawScores,
        "example": Example,
        "events-key": EventKey,
        "spans-key": SpanKey,
        "actors-key": ActorKey,
        "curation-key": CurationKey,
        "event-curation-key": EventCurationKey,
        "coding-key": Key[CodingSettings],
    }
    for name, kind in KINDS.items():
        for part in ("content", "answer", "reference", "options"):
            roots[f"{name}-{part}"] = getattr(kind, f"{part}_type")
    return roots


def structs(shape, path, ancestors=()):
    """Yield every struct within a type, with the path of stored names that leads to it."""
    if isinstance(shape, inspect.StructType):
        path += f"<{shape.tag}>" if shape.tag else ""
        yield path, shape
        if shape.cls not in ancestors:
            for field in shape.fields:
                yield from structs(
                    field.type, f"{path}.{field.encode_name}", (*ancestors, shape.cls)
                )
        return
    parts = [getattr(shape, name, None) for name in ("type", "item_type", "value_type")]
    for part in [*parts, *getattr(shape, "types", ()), *getattr(shape, "item_types", ())]:
        if part is not None:
            yield from structs(part, path, ancestors)


def layout(struct):
    """Describe how a struct is stored. A default says what a missing field means."""
    defaults = {}
    for field in struct.fields:
        default = field.default if field.default_factory is NODEFAULT else field.default_factory()
        if default is not NODEFAULT and default is not UNSET:
            defaults[field.encode_name] = json.loads(json.dumps(to_builtins(default)))
    return {
        "fields": [field.encode_name for field in struct.fields],
        "required": [field.encode_name for field in struct.fields if field.required],
        "defaults": defaults,
        "array": struct.array_like,
        "tag_field": struct.tag_field,
    }


def layouts():
    return {
        path: layout(struct)
        for name, root in stored_types().items()
        for path, struct in structs(inspect.type_info(root), name)
    }


@pytest.mark.parametrize("folder", ["format-2", "format-3"])
def test_stored_structs_keep_their_fields_and_gain_only_optional_ones(folder):
    current = layouts()
    for path, stored in json.loads((STORED.with_name(folder) / "fields.json").read_bytes()).items():
        struct = current[path]
        assert (struct["array"], struct["tag_field"]) == (stored["array"], stored["tag_field"]), (
            path
        )
        assert set(struct["fields"]) >= set(stored["fields"]), path
        assert set(struct["required"]) <= set(stored["required"]), path
        assert struct["defaults"].items() >= stored["defaults"].items(), path
        if stored["array"]:
            assert struct["fields"][: len(stored["fields"])] == stored["fields"], path
