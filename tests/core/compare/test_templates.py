import random
from itertools import product
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment

from adjudica.compare.templates import allows, best_pairs


def templates(rng, types):
    chosen = rng.choices(types, k=rng.randint(1, 7))
    return [SimpleNamespace(type=name, event=SimpleNamespace(type=name)) for name in chosen]


@pytest.mark.parametrize("gold_types", [["a", "b", "c"], ["a", "b", "c", "a / b"]])
def test_the_pairing_is_worth_as_much_as_one_that_weighs_every_pair(gold_types):
    rng = random.Random(1)
    for _ in range(300):
        gold, predicted = templates(rng, gold_types), templates(rng, ["a", "b", "c"])
        every = product(range(len(gold)), range(len(predicted)))
        fitting = [(g, p) for g, p in every if allows(gold[g], predicted[p])]
        gains = {pair: rng.choice([0, 0.5, 1, 3]) for pair in fitting if rng.random() < 0.4}
        worth = np.zeros((len(gold), len(predicted)))
        for pair in fitting:
            worth[pair] = 1 + gains.get(pair, 0)
        document = SimpleNamespace(gold=gold, predicted=predicted)
        pairs = best_pairs({"d": document}, {"d": gains}, allows)["d"]
        assert set(pairs) <= set(fitting)
        assert len({g for g, _ in pairs}) == len({p for _, p in pairs}) == len(pairs)
        best = worth[linear_sum_assignment(worth, maximize=True)].sum()
        assert sum(worth[pair] for pair in pairs) == best
