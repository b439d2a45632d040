import numpy as np

from adjudica.analyses.recall.scores import (
    against_humans,
    mean_share,
    relative_recall,
    share_found,
)
from adjudica.analyses.recall.searches import Search
from adjudica.compare.criteria import EventGroup
from tests.core.analyses.recall.coding import event

RUNS = 300
DOCUMENTS = [[event(doc_id=f"d{n}")] for n in range(60)]


def simulated(random):
    """Documents that are easy or hard for everyone. A system finds 20% in all, a human 50%."""
    sought, system, human = [], set(), set()
    for events in DOCUMENTS:
        ease = random.beta(1, 1)
        groups = [EventGroup(events, "05") for _ in range(1 + random.poisson(2))]
        sought += groups
        system |= {group for group in groups if random.random() < 0.4 * ease}
        human |= {group for group in groups if random.random() < ease}
    return Search(sought, system), Search(sought, human)


def test_intervals_cover_the_truth_when_documents_differ():
    random = np.random.default_rng(1)
    covered = np.zeros(3)
    for _ in range(RUNS):
        system, human = simulated(random)
        figures = [
            (share_found(system), 0.2),
            (mean_share([system, human]), 0.35),
            (relative_recall([against_humans(system, [human])]), 0.4),
        ]
        covered += [figure.low <= truth <= figure.high for figure, truth in figures]
    assert all(covered / RUNS >= 0.93), covered / RUNS
