import numpy as np
import pytest

from qbd_desktop.runtime.shared_pages import StoredTable, mapped_table, revised, write_table


def stored(folder, table, order):
    with (folder / "tables").open("wb") as file:
        file.write(bytes(70_016))
        room = write_table(file, table)
    return StoredTable(folder / "tables", 70_016, (room, table.shape[1]), table.dtype.str, order)


@pytest.mark.parametrize("order", ["C", "F"])
def test_each_version_keeps_its_own_values(tmp_path, order):
    chance = np.random.default_rng(0)
    table = np.array(chance.random((3200, 7)), np.float32, order=order)
    place = stored(tmp_path, table, order)
    versions = [(mapped_table(place, len(table)), table)]
    for added in chance.integers(5, size=20):
        old, wanted = versions[-1]
        rows = np.append(chance.choice(len(old), 9, replace=False), len(old) + np.arange(added))
        wanted = np.vstack([wanted, wanted[:added]])
        wanted[rows] = chance.random((len(rows), 7))
        versions.append((revised(old, len(wanted), rows, wanted[rows]), wanted))
    for found, wanted in [*versions, (mapped_table(place, len(table)), table)]:
        np.testing.assert_array_equal(found, wanted)


def test_what_cannot_be_shared_is_left_to_be_copied(tmp_path):
    table = np.ones((320, 2))
    old, first = mapped_table(stored(tmp_path, table, "C"), 320), np.array([0])
    assert revised(old, 320, first, table[:1]) is not None
    assert revised(table, 320, first, table[:1]) is None
    assert revised(old, 350, np.arange(320, 350), table[:30]) is None
    assert revised(old, 320, np.arange(100), table[:100]) is None
    old.base.stored = old.base.stored._replace(path=tmp_path / "gone")
    assert revised(old, 320, first, table[:1]) is None
