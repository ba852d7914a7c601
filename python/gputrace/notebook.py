"""The %%gputrace magic. `python -m gputrace.notebook` installs the Jupyter kernel that it needs."""

import argparse
import ast
import json
import os
import shlex
import sys
import tempfile
from collections.abc import Awaitable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Thread
from time import sleep
from typing import Any, Optional

from gputrace import _api, _launcher, _part, _system

KERNEL = "Python 3 (gputrace)"
#: So that the report comes within a second of the cell's end.
_PATIENCE_S = 0.5
#: How the code starts that IPython makes from a %%gputrace cell.
_CALL = "get_ipython().run_cell_magic('gputrace',"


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


@contextmanager
def _recorded() -> Iterator[tuple[_part.Part, list[str]]]:
    with _copied_output() as output:
        part = _part.Part()
        try:
            yield part, output
        finally:
            part.stop(_PATIENCE_S)


def _usage_error(message: str) -> Exception:
    from IPython.core.error import UsageError

    error: Exception = UsageError(message)
    return error


class _Magic:
    def __init__(self, shell: Any) -> None:
        self._shell = shell
        #: The number and the text of each %%gputrace cell, by the code that is made from it.
        self._typed: dict[str, tuple[int, str]] = {}
        #: The number and the code of each cell, by the file name that its frames have.
        self._compiled: dict[str, tuple[int, str]] = {}
        cache = shell.compile.cache

        def noting_cache(code: str, number: int = 0, *rest: Any, **named: Any) -> Any:
            path = cache(code, number, *rest, **named)
            self._compiled[path] = number, code
            return path

        shell.compile.cache = noting_cache

    def _sources(self) -> list[dict[str, str]]:
        sources = []
        for path, (number, code) in self._compiled.items():
            shown, text = self._typed.get(code.strip(), (number, code))
            name = "<magic>" if code.removeprefix("await ").startswith(_CALL) else f"In[{shown}]"
            sources.append({"path": path, "name": name, "text": text})
        return sources

    def _awaits(self, cell: str) -> bool:
        code = self._shell.transform_cell(cell)
        return bool(self._shell.should_run_async(cell, transformed_cell=code))

    def await_if_needed(self, lines: list[str]) -> list[str]:
        """An input transformer. A cell with a top-level `await` must run in the kernel's loop."""
        if len(lines) == 1 and lines[0].startswith(_CALL):
            _, _, cell = ast.literal_eval(lines[0][lines[0].index("('") :])
            if self._awaits(cell):
                return ["await " + lines[0]]
        return lines

    def run(self, line: str, cell: str) -> Optional[Awaitable[None]]:
        """Runs the cell, and says whether the GPU timings that it prints are true.

        It takes the options of `gputrace report`, such as --lines and --html FILE.
        """
        if not _part.is_possible():
            raise _usage_error(
                "%%gputrace needs a kernel that runs under gputrace, and the cell was not run. "
                f"Run `{shlex.quote(sys.executable)} -m gputrace.notebook`, "
                f'and change the kernel to "{KERNEL}".'
            )
        options = shlex.split(line)
        if not cell.lstrip().startswith("%%"):
            cell = "#\n" + cell  # So that lines are numbered as in the editor.
        code = self._shell.transform_cell(cell)
        self._typed[code.strip()] = len(self._shell.history_manager.input_hist_raw) - 1, cell

        async def run_awaiting() -> None:
            with _recorded() as (part, output):
                result = await self._shell.run_cell_async(cell, transformed_cell=code)
            self._report(part, output, result, options)

        if self._awaits(cell):
            return run_awaiting()
        with _recorded() as (part, output):
            result = self._shell.run_cell(cell)
        self._report(part, output, result, options)
        return None

    def _report(self, part: _part.Part, output: list[str], result: Any, options: list[str]) -> None:
        if isinstance(result.result, (float, str)):
            output.append(f"\n{result.result}\n")
        try:
            found = part.judge("".join(output), options, self._sources())
        except _api.Error as error:
            raise _usage_error(str(error)) from None
        is_seen = found is not None and (found.used_gpu or found.gaps)
        print(found.text.rstrip() if found and is_seen else "gputrace: the cell used no GPU")
        if not result.success:
            raise _usage_error("the cell failed")
        if found and found.returncode != 0:
            raise _usage_error(found.stderr.strip())


def _parent_of(pid: int) -> int:
    return int(_system.read_text(f"/proc/{pid}/stat").rpartition(")")[2].split()[1])


def _end_with_jupyter() -> None:
    """ipykernel ends when its parent does. Here that parent is the launcher, and not Jupyter."""
    launcher = os.getppid()
    jupyter = _parent_of(launcher)

    def watch() -> None:
        while _parent_of(launcher) == jupyter:
            sleep(1)
        os._exit(1)

    # Jupyter leaves the variable out for a kernel that is meant to outlive it.
    if os.environ.get("JPY_PARENT_PID"):
        Thread(target=watch, name="gputrace-parent-watch", daemon=True).start()


def add_magic(shell: Any) -> None:
    magic = _Magic(shell)
    shell.register_magic_function(magic.run, "cell", "gputrace")
    if _part.is_possible():
        shell.input_transformers_post.append(magic.await_if_needed)
        _end_with_jupyter()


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
