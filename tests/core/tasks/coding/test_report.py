"""A coding session's figures, at any point of it."""

import pytest

import adjudica
from tests.core.tasks.coding.coders import SEIZING, SHELLING, at, event, finish, made


def counts(session):
    [pair] = adjudica.report(session.path)["coder_pairs"]
    return {n: (m["matched"], m["first"], m["second"]) for n, m in pair["criteria"].items()}


def test_only_documents_that_both_finished_are_compared(tmp_path):
    session = made(tmp_path / "s")
    praise = event("051", source=at("talks", "Chile"), target=at("talks", "Peru"))
    finish(session, "ann", port=[SHELLING, SEIZING], talks=[praise], quiet=[])
    [pair] = adjudica.report(session.path)["coder_pairs"]
    assert pair["f1"]["reason"] == "no document is finished by both"
    finish(session, "bo", port=[SHELLING])
    report = adjudica.report(session.path)
    assert report["coder_pairs"][0]["f1"]["value"] == pytest.approx(2 / 3)
    assert report["coders"]["ann"]["types"] == {"05": 1, "19": 2}
    assert report["coders"]["ann"]["empty"] == 1
    assert report["documents"] == {"total": 3, "finished": 1}
    assert "agreement" not in report
    assert "kappa" not in report["methods"]
    assert "ann and bo agree with an F1 of 66.7%" in " ".join(report["answer"])


def test_events_match_as_in_recall(tmp_path):
    session = made(tmp_path / "s")
    rebels, goma = at("port", "Rebels"), at("port", "Goma")
    repeat, statement = (event(code, source=rebels, target=goma) for code in ("190", "010"))
    finish(session, "ann", port=[SHELLING, repeat, statement, SEIZING, event("14", source=goma)])
    they = {**at("port", "Rebels", 1), "antecedent": rebels}
    related = event("180", source=rebels, target=goma)
    elsewhere = event("192", source=they, target=at("port", "the port"))
    finish(session, "bo", port=[related, elsewhere])
    assert counts(session) == {"primary": (1, 2, 2), "sentence": (1, 2, 2), "document": (1, 1, 1)}
    seized = {**at("port", "They seized"), "antecedent": rebels}
    finish(session, "bo", port=[event("192", source=seized, target=at("port", "the port"))])
    assert counts(session)["primary"] == (1, 2, 1)


def test_other_ontologies_compare_triggers_and_arguments(tmp_path):
    session = made(tmp_path / "s", ontology="plover")
    for judge, trigger in (("ann", "shelled"), ("bo", "shelled Goma")):
        finish(session, judge, port=[SHELLING | {"type": "assault", "trigger": trigger}])
    assert counts(session) == {"trigger": (0, 1, 1), "argument": (2, 2, 2)}


def test_spans_need_their_label(tmp_path):
    session = made(tmp_path / "s", labels=["LOC", "ORG"])
    for judge, label in (("ann", "LOC"), ("bo", "ORG")):
        spans = [{"text": "Goma", "label": label}, {"text": "port", "label": "LOC"}]
        finish(session, judge, "spans", port=spans)
    assert counts(session) == {"span": (1, 2, 2)}
