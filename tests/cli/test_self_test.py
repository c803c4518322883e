import json
import os
import subprocess
import sys

import numpy as np
import pytest

from qbd_desktop.features.self_test.checks import CHECKS, run_checks
from qbd_desktop.hearing import networks
from qbd_desktop.hearing.analysers import default_analysers
from qbd_desktop.meaning.sentence_bridge import Encoder


def self_test(tmp_path, before=""):
    """Through the entry point, in a process of its own, since it makes a QApplication."""
    script = f"import sys\n{before}\nfrom qbd_desktop.__main__ import main\nsys.exit(main())"
    scratch = tmp_path / "scratch"
    scratch.mkdir()
    return subprocess.run(
        [sys.executable, "-c", script, "self-test", "--json", "--library", tmp_path / "library"],
        env=os.environ | {"TMPDIR": str(scratch)},
        capture_output=True,
        text=True,
    )


def test_a_sound_installation_passes_and_leaves_nothing_behind(tmp_path, models):
    done = self_test(tmp_path)
    assert done.returncode == 0, done.stdout + done.stderr
    findings = [json.loads(line) for line in done.stdout.splitlines()]
    assert [each["check"] for each in findings if each["passed"]] == ["models", *CHECKS, "window"]
    assert not (tmp_path / "library").exists()
    assert not list((tmp_path / "scratch").glob("qbd-*"))


def test_missing_packages_fail_only_the_checks_that_need_them(tmp_path, models):
    done = self_test(tmp_path, "sys.modules['tokenizers'] = sys.modules['PySide6'] = None")
    assert done.returncode == 1
    assert done.stderr.splitlines()[-1] == "qbd: The self-test failed: text encoder, trash, window."


@pytest.mark.parametrize(("network", "columns"), [("MSD", slice(50)), ("MTT", slice(50, 100))])
def test_a_deaf_network_is_named(models, monkeypatch, network, columns):
    for analyser in default_analysers():
        analyser.load()  # now, or it would keep the deaf function for later tests
    hear = networks.hear_patches

    def half_deaf(model, patches):
        detectors, embedding = hear(model, patches)
        detectors[:, columns] = 0.5
        return detectors, embedding

    monkeypatch.setattr(networks, "hear_patches", half_deaf)
    (finding,) = run_checks(models, {"networks": CHECKS["networks"]})
    assert not finding.passed and network in finding.detail


def test_an_encoder_that_ignores_its_text_fails(models, monkeypatch):
    monkeypatch.setattr(Encoder, "embed", lambda self, text: np.full(4, 0.5))
    (finding,) = run_checks(models, {"text encoder": CHECKS["text encoder"]})
    assert not finding.passed


def test_commands_work_without_standard_output(tmp_path):
    script = (
        "import sys; sys.stdout = sys.stderr = None\n"
        "from qbd_desktop.__main__ import main\nsys.exit(main())"
    )
    assert subprocess.call([sys.executable, "-c", script, "tracks", "--library", tmp_path]) == 0
