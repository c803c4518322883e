import pytest

from tests import music


@pytest.mark.parametrize(("ci", "outcome"), [("true", pytest.fail), ("", pytest.skip)])
def test_missing_music_fails_only_in_ci(monkeypatch, tmp_path, ci, outcome):
    monkeypatch.setenv("CI", ci)
    monkeypatch.setattr(music, "FRETS", tmp_path / "absent")
    with pytest.raises((pytest.fail.Exception, pytest.skip.Exception)) as raised:
        music.require_music()
    assert raised.type is outcome.Exception
