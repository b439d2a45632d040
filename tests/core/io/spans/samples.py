"""Made-up annotations in each form, and shorthands for reading them."""

import io
import json
import zipfile

from adjudica.io.options import ReadOptions
from tests.support.reading import read_spans

TEXT = "Rain 🌧 fell.\nRoads were shut."
EXPECTED = [("🌧 fell", "Event"), ("were shut", "Event")]

BRAT = "T1\tEvent 5 11\t🌧 fell\nT2\tEvent 19 28\twere shut\nE1\tEvent:T1\n"
TABLE = "doc_id,start,end,label,text\nnews,5,11,Event,🌧 fell\nnews,19,28,Event,were shut\n"
WEBANNO = """#FORMAT=WebAnno TSV 3.3
#T_SP=webanno.custom.Span|note|value


#Text=Rain 🌧 fell.
1-1\t0-4\tRain\t_\t_\t
1-2\t5-7\t🌧\tsure[1]\tEvent[1]\t
1-3\t8-12\tfell\tsure[1]\tEvent[1]\t
1-4\t12-13\t.\t_\t_\t

#Text=Roads were shut.
2-1\t14-19\tRoads\t_\t_\t
2-2\t20-24\twere\t*[2]\tEvent[2]\t
2-3\t25-29\tshut\t*[2]\tEvent[2]\t
2-4\t29-30\t.\t_\t_\t
"""
XMI = """<?xml version="1.0" encoding="UTF-8"?>
<xmi:XMI xmlns:xmi="http://www.omg.org/XMI" xmlns:cas="http:///uima/cas.ecore"
 xmlns:custom="http:///webanno/custom.ecore">
<custom:Span xmi:id="2" sofa="1" begin="5" end="12" note="sure" value="Event"/>
<custom:Span xmi:id="3" sofa="1" begin="20" end="29"><value>Event</value></custom:Span>
<custom:Span xmi:id="4" sofa="1" begin="0" end="4" value="Deleted"/>
<cas:Sofa xmi:id="1" sofaID="_InitialView" sofaString="Rain 🌧 fell.&#10;Roads were shut."/>
<cas:View sofa="1" members="2 3"/>
</xmi:XMI>
"""
SPANS = [
    {"start": 5, "end": 11, "label": "Event", "text": "🌧 fell"},
    {"start": 19, "end": 28, "label": "Event", "text": "were shut"},
]
REGIONS = [
    {"start": 5, "end": 12, "labels": ["Event"], "text": "🌧 fell"},
    {"start": 20, "end": 29, "labels": ["Event"], "text": "were shut"},
]
RECORDS = {
    "own": {"doc_id": "news", "text": TEXT, "spans": SPANS},
    "prodigy": {"text": TEXT, "spans": SPANS, "_input_hash": 1, "answer": "accept"},
    "doccano": {"id": 7, "text": TEXT, "label": [[5, 11, "Event"], [19, 28, "Event"]]},
    "doccano-older": {
        "id": 7,
        "text": TEXT,
        "annotations": [
            {"start_offset": span["start"], "end_offset": span["end"], "label": "Event", "user": 1}
            for span in SPANS
        ],
    },
    "studio": {
        "id": 3,
        "data": {"body": TEXT, "source": "a made-up paper with a longer name than its news"},
        "annotations": [
            {"completed_by": {"id": 1}, "result": [{"value": region} for region in REGIONS]}
        ],
    },
    "studio-min": {"id": 3, "text": TEXT, "marks": REGIONS, "annotator": 1, "annotation_id": 9},
}
FILES = {
    "news.ann": BRAT,
    "news.tsv": WEBANNO,
    "news.xmi": XMI,
    "spans.csv": TABLE,
    **{f"{form}.jsonl": json.dumps(record) + "\n" for form, record in RECORDS.items()},
}


def write(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder


def zipped(files):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    return data.getvalue()


def lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def read_each(*paths, **options):
    """Read the paths as the annotators a, b and so on."""
    annotators = {name: [path] for name, path in zip("abc", paths, strict=False)}
    return read_spans(annotators, [], ReadOptions(**options))


def read_export(path, **options):
    return read_spans({}, [path], ReadOptions(**options))


def quotes(annotations, annotator="a"):
    """Each span as its text, with … for a gap, and its label."""
    return [
        ("…".join(annotations.texts[doc_id][slice(*part)] for part in span.ranges), span.label)
        for doc_id, spans in annotations.spans[annotator].items()
        for span in spans
    ]


def sizes(annotations):
    """Each annotator's number of documents and of spans."""
    return {
        name: (len(documents), sum(map(len, documents.values())))
        for name, documents in annotations.spans.items()
    }
