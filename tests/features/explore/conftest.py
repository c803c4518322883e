import pytest

from tests.retagging import blended


@pytest.fixture
def varied(collection, tmp_path):
    library = blended(collection, tmp_path / "varied")
    yield library
    library.store.close()
