"""The %%gputrace magic. `python -m gputrace.notebook` installs the Jupyter kernel that it needs."""

import argparse
import json
import linecache
import shlex
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from gputrace import _api, _launcher, _part

KERNEL = "Python 3 (gputrace)"
#: So that the report comes within a second of the cell's end.
_PATIENCE_S = 0.5


@contextmanager
def _copied_output() -> Iterator[list[str]]:
    """It wraps the streams' own methods, since loggers keep hold of the streams."""
    pieces: list[str] = []

    def copying(write: Any) -> Any:
        def copy(text: str) -> Any:
            written = write(text)
            pieces.append(text)
            return written

        return copy

    streams: list[Any] = [sys.stdout, sys.stderr]
    writes = [stream.write for stream in streams]
    for stream in streams:
        stream.write = copying(stream.write)
    try:
        yield pieces
    finally:
        for stream, write in zip(streams, writes):
            stream.write = write


def _cell_sources(shell: Any, typed: dict[str, tuple[int, str]]) -> list[dict[str, str]]:
    """`typed` has the number and the text of each %%gputrace cell, by the code made from it."""
    sources = []
    for path in list(linecache.cache):
        if label := shell.compile.format_code_name(path):
            code = "".join(linecache.getlines(path))
            number, text = typed.get(code.strip(), (label[1].strip("In[]"), code))
            is_the_magic = code.startswith("get_ipython().run_cell_magic('gputrace'")
            name = "<magic>" if is_the_magic else f"In[{number}]"
            sources.append({"path": path, "name": name, "text": text})
    return sources


def add_magic(shell: Any) -> None:
    from IPython.core.error import UsageError

    typed: dict[str, tuple[int, str]] = {}

    def gputrace(line: str, cell: str) -> None:
        """Runs the cell, and says whether the GPU timings that it prints are true.

        It takes the options of `gputrace report`, such as --lines and --html FILE.
        """
        if not _part.is_possible():
            raise UsageError(
                "%%gputrace needs a kernel that runs under gputrace, and the cell was not run. "
                f"Run `{shlex.quote(sys.executable)} -m gputrace.notebook`, "
                f'and change the kernel to "{KERNEL}".'
            )
        options = shlex.split(line)
        if not cell.lstrip().startswith("%%"):
            cell = "#\n" + cell  # So that lines are numbered as in the editor.
        number = len(shell.history_manager.input_hist_raw) - 1
        typed[shell.transform_cell(cell).strip()] = number, cell
        with _copied_output() as output:
            part = _part.Part()
            try:
                result = shell.run_cell(cell)
            finally:
                part.stop(_PATIENCE_S)
        if isinstance(result.result, (float, str)):
            output.append(f"\n{result.result}\n")
        try:
            found = part.judge("".join(output), options, _cell_sources(shell, typed))
        except _api.Error as error:
            raise UsageError(str(error)) from None
        is_seen = found is not None and found.used_gpu
        print(found.text.rstrip() if found and is_seen else "gputrace: the cell used no GPU")
        if not result.success:
            raise UsageError("the cell failed")
        if found and found.returncode != 0:
            raise UsageError(found.stderr.strip())

    shell.register_magic_function(gputrace, "cell")


def main() -> None:
    parser = argparse.ArgumentParser(
        "python -m gputrace.notebook", description="Install a Jupyter kernel that has %%gputrace."
    )
    parser.add_argument(
        "--sys-prefix", action="store_true", help="install for this environment, not this user"
    )
    parser.add_argument("--name", default="gputrace", help="the kernel's id (default: gputrace)")
    given = parser.parse_args()
    try:
        from ipykernel.kernelspec import get_kernel_dict
        from jupyter_client.kernelspec import KernelSpecManager
    except ImportError:
        sys.exit("gputrace: the kernel needs ipykernel: run `pip install ipykernel`")

    spec = get_kernel_dict(["--ext=gputrace"])
    spec["argv"] = [_launcher.path(), *_part.LAUNCHER_OPTIONS, "--", *spec["argv"]]
    spec["display_name"] = KERNEL
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch, "kernel")
        folder.mkdir()
        Path(folder, "kernel.json").write_text(json.dumps(spec, indent=1))
        prefix = sys.prefix if given.sys_prefix else None
        try:
            place = KernelSpecManager().install_kernel_spec(
                str(folder), given.name, user=not prefix, prefix=prefix
            )
        except (OSError, ValueError) as error:
            sys.exit(f"gputrace: {error}")
    print(f'Installed the kernel "{KERNEL}" in {place}')


if __name__ == "__main__":
    main()
