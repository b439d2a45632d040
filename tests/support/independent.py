"""Reading exports with other people's code, or by the fields that their tools document."""

import json

import cassis

from adjudica.model.link import SOURCE, TARGET, End, Link
from adjudica.model.span import Span


def relation(label, source, target, *attributes):
    return Link("relation", label, (End(SOURCE, source), End(TARGET, target)), attributes)


def cassis_structure(path):
    if (path / "d.xmi").exists():
        types = cassis.load_typesystem(path / "TypeSystem.xml")
        cas = cassis.load_cas_from_xmi(path / "d.xmi", types)
    else:
        cas = cassis.load_cas_from_json((path / "d.json").read_text())

    def values(fs, *names):
        return tuple((n, fs.get(n)) for n in names if fs.type.get_feature(n) and fs.get(n))

    def span(fs):
        [(_, label)] = values(fs, "label", "value", "referenceType")
        return Span(((fs.begin, fs.end),), label, values(fs, "mood", "sure"))

    spans, links = set(), set()
    for fs in cas.select_all_fs():
        name = fs.type.name.rpartition(".")[2]
        if name == "Relation":
            assert (fs.begin, fs.end) == (fs.Dependent.begin, fs.Dependent.end)
            ends = span(fs.Governor), span(fs.Dependent)
            links.add(relation(fs.label, *ends, *values(fs, "mood", "sure")))
        elif name == "CoreferenceChain":
            ends, member = [], fs.first
            while member:
                ends.append(End(member.referenceRelation or "", span(member)))
                member = member.next
            links |= {Link("chain", "Coreference", (*ends,))} if ends[1:] else set()
        elif name in ("Span", "NamedEntity", "CoreferenceLink"):
            spans.add(span(fs))
            if slots := [
                End(slot.role or "", span(slot.target), feature.replace("slots", ""))
                for feature, array in values(fs, "slots", "args")
                for slot in array.elements
            ]:
                links.add(Link("event", fs.label, ()).with_ends([End("", span(fs)), *slots]))
    return sorted(spans), sorted(links)


def label_studio_structure(path):
    [task] = json.loads(path.read_text())
    [annotation] = task["annotations"]
    results, spans = annotation["result"], {}
    for region in (result for result in results if result["type"] == "labels"):
        value, [label] = region["value"], region["value"]["labels"]
        assert task["data"]["text"][value["start"] : value["end"]] == value["text"]
        controls = [r for r in results if r["type"] == "choices" and r["id"] == region["id"]]
        chosen = sorted((r["from_name"], one) for r in controls for one in r["value"]["choices"])
        assert region["id"] not in spans
        spans[region["id"]] = Span(((value["start"], value["end"]),), label, (*chosen,))
    arrows = [r for r in results if r["type"] == "relation" and r["direction"] == "right"]
    links = [
        relation(x, spans[r["from_id"]], spans[r["to_id"]]) for r in arrows for x in r["labels"]
    ]
    return sorted(spans.values()), sorted(links)


def prodigy_structure(path):
    task = json.loads(path.read_text())

    def span(fields):
        if "tokens" in task:
            first, last = (task["tokens"][fields[at]] for at in ("token_start", "token_end"))
            assert (first["start"], last["end"]) == (fields["start"], fields["end"])
        return Span(((fields["start"], fields["end"]),), fields["label"])

    arrows = task.get("relations", ())
    assert all(r[end] == r[f"{end}_span"]["token_end"] for r in arrows for end in ("head", "child"))
    links = [relation(r["label"], span(r["head_span"]), span(r["child_span"])) for r in arrows]
    return sorted(map(span, task["spans"])), sorted(links)


def doccano_structure(path):
    record = json.loads(path.read_text())
    units = record["text"].encode("utf-16-le")

    def span(start, end, label):
        return Span(((*(len(units[: 2 * at].decode("utf-16-le")) for at in (start, end)),),), label)

    spans = {
        e["id"]: span(e["start_offset"], e["end_offset"], e["label"])
        for e in record.get("entities", ())
    } or dict(enumerate(span(*triple) for triple in record["label"]))
    arrows = record.get("relations", ())
    links = [relation(r["type"], spans[r["from_id"]], spans[r["to_id"]]) for r in arrows]
    return sorted(spans.values()), sorted(links)


INDEPENDENT = {
    "xmi": cassis_structure,
    "uima-json": cassis_structure,
    "label-studio": label_studio_structure,
    "prodigy": prodigy_structure,
    "doccano": doccano_structure,
}
