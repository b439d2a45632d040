"""Stacked spans, and gold on a layer that the first annotator's file lacks."""

import json

import cassis
import pytest

from adjudica.model.span import Span
from tests.core.io.spans.curating import export
from tests.core.io.spans.samples import quotes, read_each, write

TEXT = "Crews fled"
FLED = Span(((6, 10),), "Flight")
ACT, BASE = "webanno.custom.Act", "webanno.custom.Base"


def tsv(headers, first, second):
    rows = f"1-1\t0-5\tCrews\t{first}\t\n1-2\t6-10\tfled\t{second}\t\n"
    layers = "".join(f"#T_SP=webanno.custom.{header}\n" for header in headers)
    return f"#FORMAT=WebAnno TSV 3.3\n{layers}\n\n#Text={TEXT}\n{rows}"


def cas(types, *structures):
    sofa = {"%ID": 1, "%TYPE": "uima.cas.Sofa", "sofaNum": 1, "sofaID": "_InitialView"}
    view = {"%SOFA": 1, "%MEMBERS": [structure["%ID"] for structure in structures]}
    everything = [sofa | {"sofaString": TEXT}, *structures]
    return json.dumps(
        {"%TYPES": types, "%FEATURE_STRUCTURES": everything, "%VIEWS": {"_InitialView": view}}
    )


TYPES = {
    ACT: {"%NAME": ACT, "%SUPER_TYPE": BASE, "how": {"%NAME": "how", "%RANGE": "uima.cas.String"}},
    BASE: {"%NAME": BASE, "%SUPER_TYPE": "uima.tcas.Annotation"},
}
OTHERS = {
    "d.tsv": tsv(["Who|value", "Act|how"], "ORG\t_", "_\tFlight"),
    "d.json": cas(
        TYPES, {"%ID": 2, "%TYPE": ACT, "@sofa": 1, "begin": 6, "end": 10, "how": "Flight"}
    ),
}


@pytest.mark.parametrize("links", ["Q7[2]", "Q7[2]|*[1]", "*[1]|Q7[2]"])
def test_a_value_goes_to_the_stacked_span_that_has_its_number(tmp_path, links):
    write(tmp_path, {"d.tsv": tsv(["Ref|kind|link"], f"a[1]|b[2]\t{links}", "a[1]\t_")})
    read = read_each(tmp_path / "d.tsv", feature="link")
    assert quotes(read) == [("Crews", "Q7"), ("Crews fled", "Ref")]


@pytest.mark.parametrize("options", [{}, {"layer": "Act"}])
@pytest.mark.parametrize("name", OTHERS)
def test_webanno_takes_a_layer_from_the_annotator_who_used_it(tmp_path, name, options):
    write(tmp_path, {"a/d.tsv": tsv(["Who|value"], "ORG", "_"), f"b/{name}": OTHERS[name]})
    read = read_each(tmp_path / "a", tmp_path / "b", **options)
    folder, _ = export(read, tmp_path, [*read.spans["a"]["d"], FLED], **options)
    assert (folder / "d.tsv").read_text() == OTHERS["d.tsv"]


@pytest.mark.parametrize("name", OTHERS)
def test_uima_json_declares_a_type_that_only_another_annotator_used(tmp_path, name):
    write(tmp_path, {"a/d.json": cas({}), f"b/{name}": OTHERS[name]})
    folder, _ = export(read_each(tmp_path / "a", tmp_path / "b"), tmp_path, [FLED])
    with (folder / "d.json").open("rb") as file:
        [act] = cassis.load_cas_from_json(file).select(ACT)
    assert (act.get_covered_text(), act.how) == ("fled", "Flight")
