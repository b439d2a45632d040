"""The one assignment, and the counts that it gives."""

from itertools import combinations

import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from adjudica.compare.assignment import Edges, assign
from adjudica.compare.counts import Items, Tally, align_units

GRAPHS = st.dictionaries(
    st.tuples(st.integers(0, 4), st.integers(5, 9)), st.integers(1, 5), max_size=9
)


def is_one_to_one(pairs):
    return len({item for pair in pairs for item in pair}) == 2 * len(pairs)


def matchings(pairs):
    return [part for size in range(6) for part in combinations(pairs, size) if is_one_to_one(part)]


@given(GRAPHS)
def test_no_matching_is_larger_or_heavier(weights):
    edges = Edges.of(weights)
    largest = list(assign(edges).pairs())
    heaviest = list(assign(edges, np.array([*weights.values()], dtype=float)).pairs())
    for chosen in (largest, heaviest):
        assert is_one_to_one(chosen)
        assert set(chosen) <= weights.keys()
    assert len(largest) == max(map(len, matchings(weights)))
    totals = [sum(weights[pair] for pair in pairs) for pairs in matchings(weights)]
    assert sum(weights[pair] for pair in heaviest) == max(totals)


@given(GRAPHS, st.lists(st.integers(0, 3), min_size=10, max_size=10))
def test_counts_by_sentence_do_not_depend_on_which_side_is_gold(pairs, sentences):
    def count(gold, edges):
        items = Items(["d"], has_sentences=True)
        for number, sentence in enumerate(sentences):
            items.add(0, number in gold, [""], [sentence])
        return items.count(edges).by_unit()

    edges = Edges.of(pairs)
    swapped = count(range(5, 10), Edges(edges.predicted, edges.gold))
    assert count(range(5), edges).tolist() == swapped[:, [0, 2, 1]].tolist()


def one_match_and_one_miss_in(doc_ids, label):
    items = Items(doc_ids, has_sentences=True)
    for document in range(len(doc_ids)):
        for sentence, is_gold in ((1, True), (1, False), (2, True)):
            items.add(document, is_gold, [label], [sentence])
    return items.count(Edges.of((3 * n, 3 * n + 1) for n in range(len(doc_ids))))


def test_tallies_add_up_and_take_documents_as_the_unit_from_ten():
    first, second = (
        one_match_and_one_miss_in("abcdef", "P"),
        one_match_and_one_miss_in("fghij", "Q"),
    )
    both = Tally.sum([first, second])
    assert (first.unit, len(first.by_unit()), both.unit) == ("sentence", 12, "document")
    assert both.by_unit().tolist() == [[1, 1, 2]] * 5 + [[2, 2, 4]] + [[1, 1, 2]] * 4
    assert both.by_label(str)["Q"].prf().gold == both.where("Q".__eq__).prf().gold == 10
    assert both.by_document()["f"].by_unit().tolist() == [[2, 2, 2], [0, 0, 2]]
    gold = [counts[:, 2].tolist() for counts in align_units([first, second])]
    assert gold == [[2] * 6 + [0] * 4, [0] * 5 + [2] * 5]
