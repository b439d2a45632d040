import pytest

from tests.support.sessions import event_session


@pytest.fixture
def pair(tmp_path):
    """Ten items in two codes, all for both ann and bo."""
    return event_session(tmp_path / "s", 10, ["ann", "bo"], double=1, strata=2)
