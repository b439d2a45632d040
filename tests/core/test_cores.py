import pytest

from adjudica.base.errors import InputError
from adjudica.base.parallel import parallel_map


def test_results_keep_their_order():
    assert parallel_map(lambda n: n * n, range(11), least=2) == [n * n for n in range(11)]


def test_an_error_in_another_process_keeps_its_place_and_remedy():
    def work(number):
        if number == 9:
            raise InputError("bad.", path="a.csv", line=number, remedy="Mend it.")

    with pytest.raises(InputError, match=r"a\.csv, line 9: bad\.\nMend it\.") as caught:
        parallel_map(work, range(10), least=2)
    assert caught.value.line == 9
