"""Files and child processes, for code that runs among the user's tests.

A test may mock `subprocess`, `os`, `open` or `time`, or fake the whole file system. All of those
replace names in other modules, so this one calls only `posix`, the built-in module behind `os`.
"""

import posix
from collections.abc import Mapping, Sequence

_WRITE = posix.O_WRONLY | posix.O_CREAT | posix.O_TRUNC


def read_from(descriptor: int, offset: int = 0) -> bytes:
    pieces = []
    while piece := posix.pread(descriptor, 1 << 20, offset):
        pieces.append(piece)
        offset += len(piece)
    return b"".join(pieces)


def write_to(descriptor: int, data: bytes) -> None:
    rest = memoryview(data)
    while rest:
        rest = rest[posix.write(descriptor, rest) :]


def read_text(path: str) -> str:
    descriptor = posix.open(path, posix.O_RDONLY)
    try:
        return read_from(descriptor).decode("utf-8", "replace")
    finally:
        posix.close(descriptor)


def write_text(path: str, text: str) -> None:
    descriptor = posix.open(path, _WRITE, 0o600)
    try:
        write_to(descriptor, text.encode("utf-8", "replace"))
    finally:
        posix.close(descriptor)


def remove_folder(folder: str) -> None:
    """It may hold files, but no folders."""
    for name in posix.listdir(folder):
        posix.unlink(f"{folder}/{name}")
    posix.rmdir(folder)


def run(command: Sequence[str], environment: Mapping[str, str], log: str) -> int:
    """Returns the command's status. All that it prints goes to the file `log`."""
    child = posix.posix_spawn(
        command[0],
        list(command),
        environment,
        file_actions=[
            (posix.POSIX_SPAWN_OPEN, 0, "/dev/null", posix.O_RDONLY, 0),
            (posix.POSIX_SPAWN_OPEN, 1, log, _WRITE, 0o600),
            (posix.POSIX_SPAWN_DUP2, 1, 2),
        ],
    )
    return posix.waitstatus_to_exitcode(posix.waitpid(child, 0)[1])


def is_unreaped_child(pid: object) -> bool:
    """Only then is it sure that the id, and a group with that id, are no other process's."""
    if type(pid) is not int or pid <= 1:
        return False
    try:
        posix.waitid(posix.P_PID, pid, posix.WEXITED | posix.WNOHANG | posix.WNOWAIT)
    except ChildProcessError:
        return False
    return True
