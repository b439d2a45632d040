"""Appendix B of the ACCENT study."""

from pathlib import Path

import adjudica
from adjudica.io.options import ReadOptions
from adjudica.session.create import Team
from adjudica.session.exchange.importing import store_decisions
from adjudica.tasks.actors.build import create_actor_session
from adjudica.tasks.actors.kind import ActorAnswer
from tests.core.tasks.events.pooling import write_rows
from tests.support.reading import file_at

PUBLISHED = {
    ("uncoded", ""): {
        "correct": (None, None, 158),
        "actor_added": ("Iraq", None, 242),
        "actor_and_agent_added": ("Iraq", "Rebel", 911),
    },
    ("actor", "Iraq"): {
        "correct": ("Iraq", None, 1810),
        "agent_added": ("Iraq", "Rebel", 106),
        "actor_changed": ("Iran", None, 46),
        "actor_changed_and_agent_added": ("Iran", "Rebel", 47),
        "removed": (None, None, 20),
    },
    ("agent_and_actor", "Military (Iraq)"): {
        "correct": ("Iraq", "Military", 1162),
        "actor_changed": ("Iran", "Military", 101),
        "agent_changed": ("Iraq", "Rebel", 314),
        "both_changed": ("Iran", "Rebel", 99),
        "agent_removed": ("Iraq", None, 12),
        "removed": (None, None, 24),
    },
}


def report_of(folder: Path, cases):
    """A case is a proposal, then each judge's actor and agent."""
    rows = [
        {"doc_id": number, "code": "042", "source": proposal, "target": ""}
        | {"text": "They left.", "source_mention": "They"}
        for number, (proposal, *_) in enumerate(cases)
    ]
    (folder / "actors.txt").write_text("Iraq\nIran\n")
    session = create_actor_session(
        folder / "s",
        {"gold": [write_rows(folder / "gold.csv", rows)]},
        Team(["ann", "bo"]),
        actors=file_at(folder / "actors.txt"),
        agents=None,
        options=ReadOptions(),
    ).session
    decisions = [
        (item.id, judge, ActorAnswer("coded" if actor else "not-codable", actor=actor, agent=agent))
        for item in session.items.values()
        for judge, (actor, agent) in zip(session.judges, cases[int(item.doc_id)][1:], strict=False)
    ]
    store_decisions(session, decisions)
    return adjudica.report(session.path)


def test_the_published_corrections(tmp_path):
    cases = [
        (proposal, (actor, agent))
        for (_, proposal), changes in PUBLISHED.items()
        for actor, agent, count in changes.values()
        for _ in range(count)
    ]
    corrections = report_of(tmp_path, cases)["corrections"]
    for (kind, _), changes in PUBLISHED.items():
        counts = {change: tally["count"] for change, tally in corrections[kind].items()}
        assert counts == {change: count for change, (*_, count) in changes.items()}


def test_the_published_agreement(tmp_path):
    iraq, iran, rebel = ("Iraq", None), ("Iran", None), ("Iraq", "Rebel")
    cases = [("Iraq", iraq, iraq)] * 53 + [("Iraq", iran, iran)] * 8 + [("", iraq, iraq)] * 16
    cases += [("Iraq", iraq, rebel)] * 19 + [("Iraq", iraq, iran)] * 4
    report = report_of(tmp_path, cases)
    assert report["agreement"]["percent"]["value"] == 0.77
    assert [tally["count"] for tally in report["double_judged"].values()] == [53, 8, 16, 19, 4]
