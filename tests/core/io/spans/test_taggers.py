"""What taggers write: GLiNER, Hugging Face's pipelines, BMES and IO tags, and CoNLL-U."""

import json
from pathlib import Path

import pytest

import adjudica
from adjudica.base.errors import InputError

TEXTS = ["Zoë Brandt left Port Tarn.", "It rained.", "Ida came."]
SPANS = [[(0, 10, "PER"), (16, 25, "LOC")], [], [(0, 3, "PER")]]
GOLD = [
    {
        "doc_id": f"d{n}",
        "text": text,
        "spans": [dict(zip(("start", "end", "label"), s, strict=True)) for s in spans],
    }
    for n, (text, spans) in enumerate(zip(TEXTS, SPANS, strict=True))
]
GROUPS = [
    [
        {
            "entity_group": label,
            "score": 0.9,
            "word": text[a:b].lower().replace("ë", "e"),
            "start": a,
            "end": b,
        }
        for a, b, label in spans
    ]
    for text, spans in zip(TEXTS, SPANS, strict=True)
]


def piece(tag, index, word, start, end):
    return {"entity": tag, "score": 0.9, "index": index, "word": word, "start": start, "end": end}


PIECES = [
    [
        piece("B-PER", 1, "zoe", 0, 3),
        piece("I-PER", 2, "brand", 4, 9),
        piece("I-PER", 3, "##t", 9, 10),
        piece("I-LOC", 5, "port", 16, 20),
        piece("I-LOC", 6, "tarn", 21, 25),
    ],
    [],
    [piece("B-PER", 1, "ida", 0, 3)],
]
GLINER = [
    [
        {"start": a, "end": b, "text": text[a:b], "label": label, "score": 0.9}
        for a, b, label in spans
    ]
    for text, spans in zip(TEXTS, SPANS, strict=True)
]
TOKENS = [
    {
        "tokenized_text": ["Zoë", "Brandt", "left", "Port", "Tarn", "."],
        "ner": [[0, 1, "PER"], [3, 4, "LOC"]],
    },
    {"tokenized_text": ["It", "rained", "."], "ner": []},
    {"tokenized_text": ["Ida", "came", "."], "ner": [[0, 0, "PER"]]},
]


@pytest.fixture(autouse=True)
def in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def saved(name, records):
    lines = map(json.dumps, records) if name.endswith("l") else [json.dumps(records, indent=1)]
    Path(name).write_text("\n".join(lines))
    return name


def counts(gold, mine, **options):
    scores = adjudica.score_spans(gold={"gold": gold}, systems={"mine": mine}, **options)
    overall = scores["systems"]["mine"]["overall"]
    return overall["matched"], overall["predicted"], overall["gold"]


@pytest.mark.parametrize("name", ["mine.json", "mine.jsonl"])
@pytest.mark.parametrize("lists", [GROUPS, PIECES, GLINER], ids=["groups", "pieces", "gliner"])
def test_a_models_entities_with_a_text_an_id_or_neither(name, lists):
    with_text = [{"text": text, "entities": e} for text, e in zip(TEXTS, lists, strict=True)]
    with_id = [{"doc_id": f"d{n}", "predictions": e} for n, e in enumerate(lists)][::-1]
    for records in (with_text, with_id, lists):
        assert counts(GOLD, saved(name, records)) == (3, 3, 3)


def test_one_list_is_the_output_for_one_text():
    assert counts(GOLD[:1], saved("mine.json", GROUPS[0])) == (2, 2, 2)


def test_bare_lists_must_fit_the_golds_documents():
    with pytest.raises(InputError, match="has 2 records, and the input before it 3 documents"):
        counts(GOLD, saved("mine.json", GROUPS[:2]))
    with pytest.raises(InputError, match="'ida' is not at its offsets"):
        counts(GOLD, saved("mine.json", GROUPS[::-1]))


def test_gliners_last_token_is_included():
    assert counts(GOLD, saved("mine.json", TOKENS)) == (3, 3, 3)
    with pytest.raises(InputError, match=r"\[0, 3, 'PER'\].*among 3 tokens"):
        counts(GOLD, saved("mine.json", [TOKENS[2] | {"ner": [[0, 3, "PER"]]}]))


WORDS = ["Ann", "van", "Dam", "met", "Bo", "in", "Tarn"]
SCHEMES = {
    "iob2": ("B-PER I-PER I-PER O B-PER O B-LOC", "B-PER I-PER I-PER O O O O"),
    "bmes": ("B-PER M-PER E-PER O S-PER O S-LOC", "B-PER M-PER E-PER O O O O"),
    "io": ("PER PER PER O PER O LOC", "PER PER PER O O O O"),
}


def columns(tags, header=""):
    return header + "".join(f"{w}\t{t}\n" for w, t in zip(WORDS, tags.split(), strict=True))


def conllu(tags):
    misc = ("SpaceAfter=No" + f"|NE={tag}" * (tag != "O") for tag in tags.split())
    rows = (
        f"{n}\t{w}\t_\tX\t_\t_\t0\tdep\t_\t{m}\n"
        for n, (w, m) in enumerate(zip(WORDS, misc, strict=True), 1)
    )
    return "# sent_id = 1\n" + "".join(rows) + "\n"


def written(folder, name, text):
    Path(folder).mkdir()
    Path(folder, name).write_text(text)
    return folder


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("d.txt", columns(SCHEMES["bmes"][0])),
        ("d.txt", columns(SCHEMES["io"][0])),
        ("d.tsv", columns(SCHEMES["io"][0], "Wort\tlabel\n")),
        ("d.txt", columns(SCHEMES["io"][0]).replace("\t", " ")),
        ("d.conllu", conllu(SCHEMES["iob2"][0])),
        ("d.conllu", conllu(SCHEMES["iob2"][0]).replace("NE=", "")),
        ("d.jsonl", json.dumps({"id": "d", "tokens": WORDS, "ner_tags": SCHEMES["io"][0].split()})),
    ],
)
def test_every_scheme_gives_the_same_spans(name, text):
    gold = written("gold", "d.tsv", columns(SCHEMES["iob2"][0]))
    assert counts(gold, written("mine", name, text)) == (3, 3, 3)


def test_a_bare_label_among_prefixed_tags_is_a_bad_tag():
    gold = written("gold", "d.tsv", columns(SCHEMES["iob2"][0]))
    with pytest.raises(InputError, match="'LOC' in column 2 is no tag"):
        counts(gold, written("mine", "d.tsv", columns("O O O O B-PER O LOC")))


@pytest.mark.parametrize(
    ("name", "form", "scheme"),
    [("d.tsv", columns, "bmes"), ("d.tsv", columns, "io"), ("d.conllu", conllu, "iob2")],
)
def test_the_gold_goes_back_in_the_scheme_that_came_in(name, form, scheme):
    whole, part = map(form, SCHEMES[scheme])
    annotators = {
        "a": written("a", name, part),
        "b": written("b", name, whole),
        "c": written("c", name, whole),
    }
    adjudica.new_curation("s", annotators=annotators, judges=["j"], accept="majority")
    adjudica.export("s", "corpus", output="gold")
    assert Path("gold", name).read_text() == whole


@pytest.mark.parametrize(
    ("form", "f1"),
    [
        ("gliner", 0.4),
        ("gliner_tokens", 0.5),
        ("bmes", 0.5),
        ("io_tags", 0.5),
        ("conllu_misc", 0.5),
    ],
)
def test_the_public_samples(shared, form, f1):
    gold, mine = sorted((shared / "forms" / form).iterdir())
    matched, predicted, wanted = counts(gold, mine)
    assert 2 * matched / (predicted + wanted) == pytest.approx(f1)


@pytest.mark.parametrize("gold_key", ["spans", "entities"])
@pytest.mark.parametrize("key", ["predictions", "pred_entities"])
@pytest.mark.parametrize(("kept", "expected"), [(1, (2, 2, 3)), (0, (0, 0, 3))])
def test_a_system_takes_the_predictions_beside_the_gold(gold_key, key, kept, expected):
    records = [
        {"text": gold["text"], gold_key: gold["spans"], key: groups[:kept]}
        for gold, groups in zip(GOLD, GROUPS, strict=True)
    ]
    both = saved("both.jsonl", records)
    scores = adjudica.score_spans(gold={"gold": both}, systems={"mine": both})
    overall = scores["systems"]["mine"]["overall"]
    assert (overall["matched"], overall["predicted"], overall["gold"]) == expected
    assert not scores.warnings


def test_a_pipelines_offsets_count_characters_beside_tokens_too():
    records = [
        {"text": text, "tokens": text.split(), "preds": groups}
        for text, groups in zip(TEXTS, GROUPS, strict=True)
    ]
    assert counts(saved("gold.jsonl", GOLD), saved("mine.jsonl", records)) == (3, 3, 3)


def museum(miscs, of_token="_"):
    """A sentence in which "del" is one token of two words."""
    rows = zip(
        ["1", "2", "3", "4", "5", "6"],
        ["O", "Museo", "de", "el", "Prado", "."],
        miscs.split(),
        strict=True,
    )
    lines = ["\t".join([n, form, *"_" * 7, misc]) + "\n" for n, form, misc in rows]
    lines.insert(2, "\t".join(["3-4", "del", *"_" * 7, of_token]) + "\n")
    return "".join(lines) + "\n"


MUSEUM = museum("ner=O ner=B-LOC ner=I-LOC ner=I-LOC ner=E-LOC ner=O")


@pytest.mark.parametrize(
    "text",
    [
        museum("ner=O ner=B-LOC _ _ ner=E-LOC ner=O", "start_char=8|ner=I-LOC"),
        museum("NER=O NER=LOC NER=LOC NER=LOC NER=LOC NER=O"),
        museum(
            "Translit=O Translit=M|n=B-LOC Translit=d|n=I-LOC Translit=e|n=I-LOC "
            "Translit=P|n=I-LOC Translit=."
        ),
    ],
)
def test_conllu_as_stanza_and_treebanks_write_it(text):
    assert counts(written("gold", "d.conllu", MUSEUM), written("mine", "d.conllu", text)) == (
        1,
        1,
        1,
    )


def test_a_multiword_token_is_one_span_and_gives_way_to_the_golds_tags():
    stanza = museum("ner=O ner=O _ _ ner=O ner=O", "ner=S-LOC")
    by_word = museum("ner=O ner=O ner=B-LOC ner=E-LOC ner=O ner=O")
    assert counts(written("gold", "d.conllu", by_word), written("a", "d.conllu", stanza)) == (
        1,
        1,
        1,
    )
    others = {name: written(name, "d.conllu", MUSEUM) for name in "bc"}
    adjudica.new_curation("s", annotators={"a": "a", **others}, judges=["j"], accept="majority")
    adjudica.export("s", "corpus", output="out")
    assert Path("out", "d.conllu").read_text() == MUSEUM


def beside(gold_key, key, spell):
    """The gold, with only the first span of each text among the predictions."""
    records = [
        {
            "id": n,
            "text": text,
            gold_key: SPANS[n] if gold_key == "label" else GOLD[n]["spans"],
            key: [spell(*span) for span in SPANS[n][:1]],
        }
        for n, text in enumerate(TEXTS)
    ]
    return saved("both.jsonl", records)


@pytest.mark.parametrize("gold_key", ["spans", "entities", "label"])
@pytest.mark.parametrize("key", ["predictions", "predictedSpans", "bert_preds"])
@pytest.mark.parametrize(
    "spell",
    [
        lambda a, b, label: [a, b, label],
        lambda a, b, label: {"start_offset": a, "end_offset": b, "label": label},
        lambda a, b, label: {"ranges": [[a, b]], "label": label},
        lambda a, b, label: {"start": a, "end": b, "tag": label},
    ],
)
def test_predictions_beside_the_gold_are_read_in_every_form(gold_key, key, spell):
    both = beside(gold_key, key, spell)
    assert counts(both, both) == (2, 2, 3)


@pytest.mark.parametrize("header", ["pred_label", "Predicted type", "prediction"])
def test_a_table_gives_the_system_its_predicted_columns(header):
    rows = ["0,3,PER,PER", "8,10,PER,LOC", "14,18,LOC,O", "19,24,DATE,"]
    lines = [f"d,Ida met Bo in Goma today,{row}" for row in rows]
    Path("both.csv").write_text("\n".join([f"doc_id,text,start,end,label,{header}", *lines]))
    assert counts("both.csv", "both.csv") == (1, 2, 4)


def test_predictions_beside_the_gold_may_count_tokens():
    both = saved("both.jsonl", [row | {"pred_ner": row["ner"][:1]} for row in TOKENS])
    assert counts(both, both) == (2, 2, 3)
    row = {**GOLD[2], "tokens": ["Ida", "came", "."], "pred_tags": ["B-PER", "B-PER", "O"]}
    both = saved("tags.jsonl", [row])
    assert counts(saved("gold.jsonl", GOLD[2:]), both) == (1, 2, 1)


@pytest.mark.parametrize(
    "fields",
    [
        {"predictions": "Ida is a person."},
        {"predictions": ["Ida"]},
        {"predictions": {"PER": ["Ida"]}},
        {"predictions": [["Ida", "PER"]]},
        {"predictions": [{"text": "Ida", "label": "PER"}]},
        {"pred_a": [[0, 3, "PER"]], "pred_b": [[0, 3, "LOC"]]},
    ],
)
def test_predictions_that_cannot_be_read_never_give_way_to_the_gold(fields):
    both = saved("both.jsonl", [GOLD[2] | fields])
    with pytest.raises(InputError, match=r"both\.jsonl"):
        counts(both, both)
    assert counts(both, both, columns={"mine:tag": "spans"}) == (1, 1, 1)


def test_label_studios_annotations_are_not_scored_against_themselves():
    result = [{"type": "labels", "value": {"start": 0, "end": 3, "labels": ["PER"]}}]
    task = {"id": 1, "data": {"text": TEXTS[2]}, "annotations": [{"result": result}]}
    both = saved("both.json", [task | {"predictions": [{"result": []}]}])
    with pytest.raises(InputError, match="the gold itself"):
        counts(both, both)
    assert counts(saved("gold.json", [task]), both) == (1, 1, 1)
