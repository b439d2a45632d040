"""WebAnno TSV and UIMA: choosing a layer, and writing the gold."""

import random
import re

import cassis
import pytest
from hypothesis import given
from hypothesis import strategies as st
from web_anno_tsv import open_web_anno_tsv

from adjudica.base.diagnostics import messages
from adjudica.base.errors import InputError
from adjudica.io.common.links import map_spans
from adjudica.model.document import Document
from adjudica.model.link import End, Link
from adjudica.model.span import Span
from tests.core.io.spans.curating import curated, export, new_folder
from tests.core.io.spans.samples import (
    EXPECTED,
    TEXT,
    WEBANNO,
    lines,
    quotes,
    read_each,
    read_export,
    write,
    zipped,
)

BOTH = "kind,value"
TSV = """#FORMAT=WebAnno TSV 3.3
#T_SP=webanno.custom.Name|kind|mood
#T_SP=webanno.custom.Act|ROLE_webanno.custom.Act:who_webanno.custom.Link|webanno.custom.Name|value
#T_RL=webanno.custom.Knows|how|BT_webanno.custom.Name


#Sentence.id=s1
#Text=Ann Lee met Bo
1-1\t0-3\tAnn\tPER\tglad\t_\t_\t_\t_\t_\t
1-2\t4-7\tLee\t_\t_\t_\t_\t_\t_\t_\t
1-3\t8-11\tmet\t_\t_\ta;b\t1-1;1-4\tMeet\t_\t_\t
1-4\t12-14\tBo\tPER\tsad\t_\t_\t_\twell\t1-1\t
"""


@pytest.fixture
def tsv(tmp_path):
    return write(tmp_path, {"d.tsv": TSV}) / "d.tsv"


@pytest.fixture
def cas():
    types = cassis.TypeSystem()
    name, knows = types.create_type("custom.Name"), types.create_type("custom.Knows")
    for feature in ("kind", "mood"):
        types.create_feature(name, feature, "uima.cas.String")
    for feature in ("Governor", "Dependent"):
        types.create_feature(knows, feature, name)
    token, sentence = types.create_type("my.Token"), types.create_type("my.Sentence")
    made = cassis.Cas(types, sofa_string="🌧 Ann Lee met Bo")
    ann, bo = name(begin=2, end=5, kind="PER", mood="glad"), name(begin=14, end=16, kind="PER")
    made.add_all([ann, bo, knows(begin=14, end=16, Governor=ann, Dependent=bo)])
    made.add_all(token(begin=m.start(), end=m.end()) for m in re.finditer(r"\S+", made.sofa_string))
    made.add(sentence(begin=0, end=16))
    return made


@pytest.fixture(params=["tsv", "xmi", "json"])
def layered(request, tsv, cas):
    path = tsv.with_suffix(f".{request.param}")
    if request.param != "tsv":
        getattr(cas, f"to_{request.param}")(path)
    return path


def test_a_layer_and_feature_are_chosen_in_any_case(layered):
    read = read_each(layered, layer="NAME", feature="Mood")
    assert quotes(read)[0] == ("Ann", "glad")
    assert messages(read.diagnostics) == ["Not read: 1 span in the layer Act."] * (
        layered.suffix == ".tsv"
    )
    [ann, *_] = read.annotated["a"]["d"].spans
    assert ann.attributes == (("kind", "PER"),)
    assert len(read.parses["d"].starts) in (4, 5)
    full = "webanno.custom.name" if layered.suffix == ".tsv" else "custom.name"
    assert quotes(read_each(layered, layer=full, feature="kind")) == [("Ann", "PER"), ("Bo", "PER")]
    assert len(quotes(read_each(layered, feature="kind"))) == 2


def test_the_feature_is_asked_for_where_no_name_tells_and_tokens_are_no_spans(layered):
    with pytest.raises(InputError, match=r"features kind, mood\.\n.*--feature kind") as error:
        read_each(layered)
    read = read_each(layered, feature=str(error.value).split()[-1].rstrip("."))
    labels = {"PER", "Meet"} if layered.suffix == ".tsv" else {"PER"}
    assert {label for _, label in quotes(read)} == labels


def test_an_unknown_layer_or_feature_lists_those_there_are(layered):
    with pytest.raises(InputError, match=r"layers are .*Name"):
        read_each(layered, layer="Nome")
    with pytest.raises(InputError, match="Name has kind, mood"):
        read_each(layered, layer="Name", feature="colour")


def test_uima_json_is_read_in_a_project(tmp_path, cas):
    files = {f"annotation/d.txt/{name}.json": cas.to_json() for name in ("ann", "bo")}
    read = read_export(
        write(tmp_path, {"p.zip": zipped(files | {"exportedproject.json": "{}"})}) / "p.zip",
        feature="kind",
    )
    assert quotes(read, "ann") == quotes(read, "bo") == [("Ann", "PER"), ("Bo", "PER")]


def test_a_project_of_tsv_comes_back_as_tsv(tmp_path):
    files = {"annotation/d.txt/ann.tsv": TSV, "exportedproject.json": "{}"}
    read = read_export(write(tmp_path, {"p.zip": zipped(files)}) / "p.zip", feature=BOTH)
    assert (export(read, tmp_path, feature=BOTH)[0] / "d.tsv").read_text() == TSV


def test_slots_that_are_not_curated_follow_a_span(tsv):
    gold = ("nn Lee", "ORG", ("mood", "calm")), ("Bo", "PER")
    text, notices = curated(tsv, *gold, layer="Name", feature="kind")
    assert not notices
    assert text.splitlines()[8:] == [
        "1-1\t0-3\tAnn\t_\t_\t_\t_\t_\t_\t_\t",
        "1-1.1\t1-3\tnn\tORG[1]\tcalm[1]\t_\t_\t_\t_\t_\t",
        "1-2\t4-7\tLee\tORG[1]\tcalm[1]\t_\t_\t_\t_\t_\t",
        "1-3\t8-11\tmet\t_\t_\ta;b\t1-1.1[1];1-4\tMeet\t_\t_\t",
        "1-4\t12-14\tBo\tPER\t*\t_\t_\t_\t_\t_\t",
    ]


def test_what_needs_a_dropped_span_goes_and_is_named(tsv):
    text, notices = curated(tsv, ("Bo", "PER", ("mood", "sad")), labels=["PER"], feature=BOTH)
    assert text.endswith("\tb\t1-4\tMeet\t_\t_\t\n1-4\t12-14\tBo\tPER\tsad\t_\t_\t_\t_\t_\t\n")
    assert notices.endswith("they need: 'Ann' (PER) in the event Meet.")


def test_a_span_that_cannot_be_held_is_refused_by_name(tsv):
    with pytest.raises(InputError, match=r"(?s)'Lee' \(New\).*--layer"):
        curated(tsv, ("Lee", "New"), feature=BOTH)
    with pytest.raises(InputError, match=r"Document d: the span 'Ann … Bo' \(PER\).*gap"):
        export(
            read_each(tsv, feature=BOTH), tsv.parent, [Span(((0, 3), (12, 14)), "PER")], "webanno"
        )


def test_a_layer_is_declared_in_a_file_that_did_not_use_it(tmp_path):
    bare = "#FORMAT=WebAnno TSV 3.3\n\n\n#Text=Snow fell\n1-1\t0-4\tSnow\t\n1-2\t5-9\tfell\t\n"
    read = read_each(write(tmp_path / "in", {"a.tsv": WEBANNO, "b.tsv": bare}))
    folder, _ = export(read, tmp_path, [Span(((0, 4),), "Event")])
    assert quotes(read_each(folder)) == [("Rain", "Event"), ("Snow", "Event")]
    assert "#T_SP=webanno.custom.Span|note|value\n" in (folder / "b.tsv").read_text()


def opened(text, types):
    """JSON holds its own types."""
    is_xmi = text.startswith("<")
    return cassis.load_cas_from_xmi(text, types) if is_xmi else cassis.load_cas_from_json(text)


@pytest.mark.parametrize("ending", ["xmi", "json"])
def test_cassis_opens_what_is_rewritten(tmp_path, cas, ending):
    getattr(cas, f"to_{ending}")(path := tmp_path / f"d.{ending}", pretty_print=True)
    read = read_each(path, feature="kind")
    document = read.annotated["a"]["d"]

    def written(gold):
        return (export(read, tmp_path, gold, feature="kind")[0] / path.name).read_bytes().decode()

    assert written(document) == path.read_bytes().decode()
    ann, bo = document.spans
    edits = {ann: Span(((2, 9),), "É&", (("mood", "sad"),)), bo: Span(((10, 16),), "PER")}
    back = opened(written(map_spans(document, edits.get)), cas.typesystem)
    names = [(n.get_covered_text(), n.kind, n.mood) for n in back.select("custom.Name")]
    assert names == [("Ann Lee", "É&", "sad"), ("met Bo", "PER", None)]
    [knows] = back.select("custom.Knows")
    assert (knows.Governor.kind, knows.get_covered_text()) == ("É&", "met Bo")
    assert not opened(written([ann]), cas.typesystem).select("custom.Knows")


@pytest.mark.parametrize("ending", ["xmi", "json"])
def test_slots_and_lists_of_labels_are_rewritten(tmp_path, ending):
    types = cassis.TypeSystem()
    act, link = types.create_type("custom.Act"), types.create_type("custom.Slot", "uima.cas.TOP")
    types.create_feature(act, "label", "uima.cas.StringArray")
    types.create_feature(act, "who", "uima.cas.FSArray", elementType=link)
    types.create_feature(link, "role", "uima.cas.String")
    types.create_feature(link, "target", act)
    strings, array = (types.get_type(f"uima.cas.{name}Array") for name in ("String", "FS"))
    made = cassis.Cas(types, sofa_string="Ann met Bo")
    ann, met, bo = (
        act(begin=at, end=end, label=strings(elements=labels))
        for at, end, labels in [(0, 3, ["A"]), (4, 7, ["B", "C"]), (8, 10, ["D"])]
    )
    met.who = array(elements=[link(role="one", target=ann), link(role="two", target=bo)])
    made.add_all([ann, met, bo])
    getattr(made, f"to_{ending}")(path := tmp_path / f"d.{ending}")
    met, bo = Span(((4, 7),), "C"), Span(((8, 10),), "E")
    event = Link("event", "C", (End("", met), End("two", bo, "who")))
    gold = Document("d", "Ann met Bo", spans=(met, Span(((5, 9),), "F"), bo), links=(event,))
    text = (export(read_each(path), tmp_path, gold)[0] / path.name).read_text()
    met, *others = opened(text, types).select("custom.Act")
    assert [structure.label.elements for structure in (met, *others)] == [["C"], ["F"], ["E"]]
    assert [(s.role, s.target.get_covered_text()) for s in met.who.elements] == [("two", "Bo")]


@pytest.mark.filterwarnings("ignore:open_binary is deprecated")
@pytest.mark.parametrize("ending", ["xmi", "json"])
def test_dkpro_tokens_and_chains_hold_on_to_their_spans(tmp_path, ending):
    types = cassis.load_dkpro_core_typesystem()
    token, pos, link, chain = (
        types.get_type(f"de.tudarmstadt.ukp.dkpro.core.api.{name}")
        for name in (
            "segmentation.type.Token",
            "lexmorph.type.pos.POS",
            "coref.type.CoreferenceLink",
            "coref.type.CoreferenceChain",
        )
    )
    made, tag = cassis.Cas(types, sofa_string="Ann met her"), pos(begin=0, end=3, PosValue="N")
    her = link(begin=8, end=11, referenceType="P")
    ann = link(begin=0, end=3, referenceType="P", next=her)
    made.add_all(
        [tag, her, ann, chain(first=ann), token(begin=0, end=3, pos=tag), token(begin=4, end=7)]
    )
    getattr(made, f"to_{ending}")(path := tmp_path / f"d.{ending}")
    back = opened(curated(path, ("met", "V"), layer="pos")[0], types)
    assert [structure.pos and structure.pos.PosValue for structure in back.select(token.name)] == [
        None,
        "V",
    ]
    back = opened(curated(path, ("met", "P"), ("her", "P"), layer="CoreferenceLink")[0], types)
    assert {structure.first.get_covered_text() for structure in back.select(chain.name)} == {
        "met",
        "her",
    }


def test_web_anno_tsv_opens_what_is_written(tmp_path):
    read = read_each(write(tmp_path, {"d.tsv": WEBANNO}) / "d.tsv")
    gold = [*read.spans["a"]["d"], Span(((TEXT.index("ere"), TEXT.index("ut.")),), "Part")]
    for key in ("webanno", None):
        with open_web_anno_tsv(export(read, tmp_path, gold, key)[0] / "d.tsv") as sentences:
            parsed = {(a.text, a.label) for structure in sentences for a in structure.annotations}
        assert parsed == {*EXPECTED, ("ere sh", "Part")}


def test_real_files_come_back_byte_for_byte(shared, tmp_path):
    paths = [
        *(shared / "spans/webanno_tsv").glob("*.[tx]*[vi]"),
        *shared.glob("spans/curiam/*/*.tsv"),
    ]
    assert len(paths) > 150
    for path in paths:
        folder, notices = export(read_each(path), tmp_path)
        assert ((folder / path.name).read_bytes(), notices) == (path.read_bytes(), []), path


def test_real_files_take_any_gold_and_keep_no_loose_end(shared, tmp_path):
    chance = random.Random(1)
    for path in sorted((shared / "spans/webanno_tsv").glob("*.[tx]*[vi]")):
        read = read_each(path)
        text, spans = read.texts[path.stem], read.spans["a"][path.stem]
        points = [at for at, letter in enumerate(text) if letter.strip()]
        for _ in range(3 if spans else 0):
            edges = [sorted(chance.choices(points, k=2)) for _ in range(2)]
            gold = {Span(((a, b + 1),), chance.choice(spans).label) for a, b in edges}
            gold |= {span for span in spans if chance.random() < 0.6}
            folder, _ = export(read, tmp_path, gold)
            assert read_each(folder).spans["a"][path.stem] == sorted(gold), path
            assert not _loose_ends((folder / path.name).read_text()), path


def _loose_ends(text):
    if text.startswith("<"):
        named = re.findall(
            r' (?:Governor|Dependent|target|links|next|first|members|pos)="(.*?)"', text
        )
        return set(" ".join(named).split()) - set(re.findall(r'xmi:id="(\d+)"', text))
    rows = [line.split("\t") for line in text.splitlines() if line[:1].isdigit()]
    cells = {row[0]: "\t".join(row[3:]) for row in rows}
    named = re.findall(r"(?:^|[\t|;])(\d+-[\d.]+)(?:\[([1-9]\d*))?", "\t".join(cells.values()))
    return [(r, n) for r, n in named if r not in cells or (n and f"[{n}]" not in cells[r])]


WORDS = ["Rain", "🌧", "a🌧b", "don't", "(x),", "C:\\temp", "#Text=", "_", "[1]|*", "किताब"]
SPACES = [" ", "  ", "\n", "\r\n", "\r\n\r\n", "\t", "\u2028", ". "]


@st.composite
def records(draw, gaps):
    pairs = draw(
        st.lists(st.tuples(*map(st.sampled_from, (WORDS, SPACES))), min_size=2, max_size=8)
    )
    text = "".join(word + space for word, space in pairs)
    point = st.sampled_from([at for at, letter in enumerate(text) if letter.strip()])
    edges = st.lists(point, min_size=2, max_size=4 if gaps else 2).map(sorted)
    # Of the two formats, brat alone holds gaps, and WebAnno alone any label.
    label = st.sampled_from(["A", "b_c", *(["d-1"] if gaps else ["x|[1];*->\\t", "é🌧"])])
    versions = st.lists(st.tuples(edges, label), max_size=6)
    return [
        {
            "doc_id": "d",
            "text": text,
            "spans": [
                {
                    "ranges": [[a, b + 1] for a, b in zip(e[::2], e[1::2], strict=False)],
                    "label": name,
                }
                for e, name in draw(versions)
            ],
        }
        for _ in "ab"
    ]


@pytest.mark.parametrize("key", ["brat", "webanno"])
@given(data=st.data())
def test_spans_are_read_as_they_were_written_and_rewritten(tmp_path_factory, key, data):
    one, other = data.draw(records(gaps=key == "brat"))
    top = write(
        new_folder(tmp_path_factory.getbasetemp()), {"a.jsonl": lines(one), "b.jsonl": lines(other)}
    )
    read = read_each(top / "a.jsonl", top / "b.jsonl")
    back = read_each(export(read, top, key=key)[0])
    assert back.spans["a"] == read.spans["a"]
    assert back.texts["d"].split() == read.texts["d"].split()
    assert read_each(export(back, top, read.spans["b"]["d"])[0]).spans["a"] == read.spans["b"]
