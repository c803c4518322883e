import numpy as np

from qbd_desktop.meaning.learning.half_precision import HalfPrecisionTable


def test_every_finite_value_is_read_exactly():
    values = np.arange(2**16, dtype=np.uint16).view(np.float16)
    values = values[np.isfinite(values)].reshape(-1, 8)
    rows = np.arange(len(values))[::-1]
    assert HalfPrecisionTable(values)[rows].tobytes() == values[rows].astype(np.float32).tobytes()


def test_a_product_covers_every_row():
    values = np.random.default_rng(0).normal(size=(2500, 8)).astype(np.float16)
    weights = np.arange(8, dtype=np.float32)
    np.testing.assert_allclose(
        HalfPrecisionTable(values) @ weights, np.float32(values) @ weights, atol=1e-4
    )
