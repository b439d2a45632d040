import pytest

from adjudica.base.errors import InputError
from adjudica.compare.matchers import THRESHOLDS, Matcher, as_arrays


def test_a_dice_equal_to_the_threshold_matches_and_one_just_below_does_not():
    for step, threshold in enumerate(THRESHOLDS[1:], start=1):
        overlaps = as_arrays({"tokens": ([step, step], [40, 41])})
        assert Matcher("dice-tokens", threshold).decide(overlaps).tolist() == [True, False]


def test_two_empty_sets_have_a_dice_of_zero():
    overlaps = as_arrays({"heads": ([0], [0])})
    assert Matcher.named("dice-heads:0").decide(overlaps).all()
    assert not Matcher.named("dice-heads:0.05").decide(overlaps).any()


@pytest.mark.parametrize("name", ["dice-top-heads:0.15", "dice-tokens:0.123456", "exact"])
def test_a_name_reads_back(name):
    assert str(Matcher.named(name)) == name


@pytest.mark.parametrize("name", ["dice-heads", "dice-heads:80", "dice-heads:nan", "exact:1", ""])
def test_an_unknown_matcher_is_answered_with_the_known_ones(name):
    with pytest.raises(InputError, match="Choose from dice-tokens:T"):
        Matcher.named(name)
