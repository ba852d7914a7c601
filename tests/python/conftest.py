"""The Python package's tests. They need gputrace on PATH, python/ on PYTHONPATH, and PoCL."""

import shutil
import subprocess
from pathlib import Path

import pytest


@pytest.fixture
def shell(tmp_path, monkeypatch):
    """Runs a command in an empty folder that has device.py."""
    shutil.copy(Path(__file__).with_name("device.py"), tmp_path)
    monkeypatch.chdir(tmp_path)
    Path("tmp").mkdir()
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    return lambda command: subprocess.run(
        ["bash", "-c", command],
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
        timeout=120,
    )
