import json
import random
from collections import Counter

import pytest

import adjudica
from adjudica.analyses.agree import events
from adjudica.compare import event_crowd

pytestmark = pytest.mark.filterwarnings("ignore::adjudica.AdjudicaWarning")
TEXT = "Rebels shelled the old town. Police held two men. Envoys met the king."
PARTS = [
    ("Rebels", "shelled", "the old town"),
    ("Police", "held", "two men"),
    ("Envoys", "met", "the king"),
]


def event(sentence, kind, is_cut=False, form="trigger"):
    source, trigger, target = PARTS[sentence]
    target = target.partition(" ")[2] if is_cut else target
    source, trigger, target = (
        {"text": words, "start": TEXT.index(words), "end": TEXT.index(words) + len(words)}
        for words in (source, trigger, target)
    )
    arguments = [{"role": "source", **source}, {"role": "target", **target}]
    written = {"type": {"A": "190", "B": "173"}[kind] if form == "cameo" else kind}
    return written | {"arguments": arguments} | ({"trigger": trigger} if form == "trigger" else {})


def write(path, rows):
    keys = "annotator", "doc_id", "events"
    records = (dict(zip(keys, row, strict=True), text=f"{TEXT} End of {row[1]}.") for row in rows)
    path.write_text("\n".join(map(json.dumps, records)))
    return path


@pytest.mark.parametrize(
    ("form", "options"),
    [
        ("trigger", {}),
        ("template", {}),
        ("cameo", {}),
        ("trigger", {"matcher": "dice-tokens:0.7", "model": "blank:en"}),
    ],
)
def test_a_crowds_pairs_score_as_a_teams_do(tmp_path, monkeypatch, form, options):
    rng = random.Random(1)
    rows = [
        (
            coder,
            f"d{number}",
            [
                event(n, rng.choice("AAAB"), rng.random() < 0.3, form)
                for n in rng.sample(range(3), 2)
            ],
        )
        for coder, documents in {"a": 12, "b": 12, "c": 11, "d": 3}.items()
        for number in range(documents)
    ]
    path = write(tmp_path / "team.jsonl", rows)
    team = adjudica.agree(annotations=[path], **options)["coder_pairs"]
    monkeypatch.setattr(events, "MOST_IN_TEAM", 3)
    monkeypatch.setattr(event_crowd, "_BATCH_EVENTS", 15)
    crowd = adjudica.agree(annotations=[path], **options)

    names = "coders", "documents", "f1", "interval_unit", "criteria"
    assert crowd["coder_pairs"] == [{name: pair[name] for name in names} for pair in team]
    for criterion, pooled in crowd["criteria"].items():
        assert pooled["f1"]["value"] == pytest.approx(pooled_f1(team, criterion))
    with_d = [pair for pair in team if "d" in pair["coders"]]
    main = next(iter(crowd["criteria"]))
    assert crowd["coders"]["d"]["f1"]["value"] == pytest.approx(pooled_f1(with_d, main))


def pooled_f1(pairs, criterion):
    totals = Counter()
    for pair in pairs:
        totals.update({n: pair["criteria"][criterion][n] for n in ("matched", "first", "second")})
    return 2 * totals["matched"] / (totals["first"] + totals["second"])


def test_a_crowds_disputes_count_the_coders_who_depart_from_the_rest(tmp_path):
    rows = [(f"w{n:02}", "d", [event(0, "B" if n < 3 else "A"), event(1, "A")]) for n in range(25)]
    result = adjudica.agree(annotations=[write(tmp_path / "crowd.jsonl", rows)])

    [dispute] = result["disputes"]
    assert (dispute["kind"], dispute["label"], dispute["count"]) == ("label", "A / B", 3)
    assert dispute["examples"][0]["doc_id"] == "d"
    # Of 300 pairs with two events each, 3 x 22 differ on one.
    assert result["f1"]["value"] == pytest.approx((600 - 66) / 600)
    assert result["types"]["B"]["f1"]["value"] == pytest.approx(2 * 3 / (3 * 24))
    assert result["roles"]["source"]["f1"]["value"] == pytest.approx((600 - 66) / 600)
