import numpy as np

from qbd_desktop.meaning.vectors import ByteTable, quantised


def test_a_table_of_bytes_reads_as_its_floats_did():
    values, step = np.random.default_rng(0).uniform(-1, 1, (2500, 8)).astype(np.float32), 0.01
    table, rows = ByteTable(quantised(values, step), step), np.arange(len(values))[::-1]
    np.testing.assert_allclose(table[rows], values[rows], atol=0.501 * step)
    weights = np.arange(8, dtype=np.float32)
    np.testing.assert_allclose(table @ weights, table[:] @ weights, atol=1e-4)
    assert table[rows].dtype == (table @ weights).dtype == np.float32


def test_a_value_that_is_too_large_keeps_its_sign():
    assert quantised(np.array([-9, 9], np.float32), 0.01).tolist() == [-127, 127]
