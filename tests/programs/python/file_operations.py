"""Does random things to the files below the working directory, and prints all that it sees.

`file_operations.py SEED COUNT` must print the same in an isolated run as in a real one.
"""

import errno
import os
import random
import shutil
import socket
import sqlite3
import subprocess
import sys
import tempfile
from contextlib import closing
from pathlib import Path

chance = random.Random(int(sys.argv[1]))
top = os.getcwd()


def name():
    return "/".join(chance.choices("abcd", k=chance.choice([1, 1, 2, 2, 3])))


def listing():
    found = []
    for folder, folders, files in os.walk("."):
        for path in (Path(folder, one) for one in folders + files):
            if path.is_symlink():
                found.append(f"{path} -> {os.readlink(path)}")
            else:
                found.append(f"{path} {path.is_file() and path.read_bytes()[:200]}")
    return sorted(found)


def write(mode):
    with open(name(), mode) as file:
        return file.write(str(chance.random())[:6])


def in_folder():
    os.chdir(name())
    try:
        Path("d").write_text("inside")
        return os.getcwd().removeprefix(top), sorted(os.listdir())
    finally:
        os.chdir(top)


def by_descriptor():
    folder = os.open(name(), os.O_RDONLY | os.O_DIRECTORY)
    try:
        os.close(os.open("c", os.O_WRONLY | os.O_CREAT, dir_fd=folder))
        os.rename("c", "b", src_dir_fd=folder, dst_dir_fd=folder)
    finally:
        os.close(folder)


def by_draft():
    descriptor, draft = tempfile.mkstemp(dir=".")
    os.write(descriptor, b"drafted")
    os.close(descriptor)
    try:
        os.replace(draft, name())
    except OSError:
        os.unlink(draft)
        raise


def by_socket():
    with tempfile.TemporaryDirectory(dir=".") as folder, socket.socket(socket.AF_UNIX) as server:
        server.bind(f"{folder}/s")
        server.listen()
        with socket.socket(socket.AF_UNIX) as client:
            client.connect(server.getsockname())


def in_database():
    with closing(sqlite3.connect("../runs.db")) as database, database:
        database.execute("pragma journal_mode=wal")
        database.execute("create table if not exists runs(value)")
        database.execute("insert into runs values(1)")
        return database.execute("select count(*) from runs").fetchone()


def tool(*words):
    return subprocess.run(words, stderr=subprocess.DEVNULL).returncode


OPERATIONS = [
    lambda: write("w"),
    lambda: write("w"),
    lambda: write("a"),
    lambda: write("x"),
    lambda: write("r+"),
    lambda: Path(name()).read_text(),
    lambda: os.mkdir(name()),
    lambda: os.makedirs(name() + "/"),
    lambda: os.rmdir(name()),
    lambda: os.unlink(name()),
    lambda: os.rename(name(), name()),
    lambda: os.symlink(name(), name()),
    lambda: os.symlink(f"{top}/{name()}", name()),
    lambda: os.truncate(name(), 2),
    lambda: os.utime(name()),
    lambda: shutil.rmtree(name()),
    lambda: shutil.copy2(name(), name()),
    lambda: tool("rm", "-rf", name()),
    lambda: tool("mv", name(), name()),
    in_folder,
    by_descriptor,
    by_draft,
    by_socket,
    in_database,
]

for step in range(int(sys.argv[2])):
    try:
        result = chance.choice(OPERATIONS)()
    except OSError as error:
        result = errno.errorcode.get(error.errno)
    print(step, result, listing())
