import pytest

from lidbench_estimators import device


def test_cells_spread_over_the_gpus_and_wait_when_they_are_full(tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    monkeypatch.setattr("time.sleep", lambda seconds: pytest.fail("waiting"))
    gpus, take = (("large", 7 * 10**9), ("small", 2 * 10**9)), device.take_seat.__wrapped__
    assert [take(gpus) for _ in range(3)] == [0, 1, 0]
    with pytest.raises(pytest.fail.Exception, match="waiting"):
        take(gpus)
