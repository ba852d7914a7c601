from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient


@pytest.fixture
def execute(shell, monkeypatch):
    monkeypatch.setenv("JUPYTER_DATA_DIR", str(Path("jupyter").resolve()))
    monkeypatch.setenv("IPYTHONDIR", str(Path("ipython").resolve()))
    assert "Installed" in shell("python -m gputrace.notebook").stdout

    def outputs_of(kernel, *cells):
        notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(c) for c in cells])
        NotebookClient(notebook, kernel_name=kernel, allow_errors=True, timeout=60).execute()
        return [
            "".join(o.get("text", o.get("evalue", "")) for o in c.outputs) for c in notebook.cells
        ]

    return outputs_of


def test_each_cell_gets_a_report_of_its_own(execute):
    _, wrong, right, timeit, child, idle, failed, after = execute(
        "gputrace",
        "import sys, time, device\ndevice.measure(False)\ndevice.queue.finish()",
        "%%gputrace\nstart = time.perf_counter()\ndevice.launch()\n"
        "print(f'{1e3 * (time.perf_counter() - start):.5f} ms')",
        "%%gputrace --lines\ndevice.measure(True)",
        "%%gputrace\n%timeit -n 2 -r 3 device.launch()",
        "%%gputrace\n!{sys.executable} device.py wait",
        "%%gputrace\nkept = 5",
        "%%gputrace\ndevice.measure(True)\n1 / 0",
        "print(kept)",
    )
    assert "error: In[2]:4" in wrong
    assert "verify" not in wrong
    assert "4 | print(f'{1e3 *" in wrong
    assert "the printed number is wrong" in wrong
    assert "the printed number is right" in right
    assert "Launches" in right
    assert "refuted" in timeit
    assert "2 | %timeit -n 2" in timeit
    assert "the printed number is right" in child
    assert "used no GPU" in idle
    assert "division by zero" in failed
    assert "the printed number is right" in failed
    assert after == "5\n"


def test_an_ordinary_kernel_says_how_to_get_the_other(execute):
    _, told = execute("python3", "%load_ext gputrace", "%%gputrace\nprint('ran')")
    assert "-m gputrace.notebook" in told


def test_a_cell_may_await(execute):
    wrong, after = execute(
        "gputrace",
        "%%gputrace\nimport asyncio, device\nkept = await asyncio.sleep(0, 5)\n"
        "device.measure(False)",
        "print(kept)",
    )
    assert "the printed number is wrong" in wrong
    assert after == "5\n"


def test_the_kernel_ends_when_jupyter_dies(execute, shell):
    Path("jupyter.py").write_text("""
import os
from jupyter_client.manager import start_new_kernel

manager, _ = start_new_kernel(kernel_name="gputrace")
print("launcher", manager.provisioner.pid, flush=True)
os._exit(0)
""")
    # The kernel holds the pipe open for as long as it lives.
    assert "launcher" in shell("python jupyter.py 2>&1 | cat").stdout
    assert not list(Path("tmp").glob("gputrace*"))
