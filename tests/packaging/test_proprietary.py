import importlib
import shutil
from pathlib import Path

import onnxruntime.capi
import pytest


@pytest.fixture
def refuse(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "packaging")
    return importlib.import_module("proprietary").refuse_proprietary


def test_code_is_found_whatever_its_file_is_called(refuse, tmp_path):
    (tmp_path / "deep").mkdir()
    (tmp_path / "deep" / "fast.pyd").write_bytes(b"MZ\0.nv_fatb\0\xffMKL_VERBOSE %s\0")
    with pytest.raises(SystemExit, match=r"fast\.pyd holds Intel's MKL\n.*holds NVIDIA's CUDA"):
        refuse(tmp_path)


def test_programs_that_only_look_for_it_pass(refuse, tmp_path):
    shutil.copy(importlib.import_module("threadpoolctl").__file__, tmp_path)
    refuse(tmp_path)
    refuse(Path(onnxruntime.capi.__file__).parent)
