"""Plays the user at a terminal. The argument names what the program under gputrace does there."""

import fcntl
import os
import pty
import select
import signal
import struct
import sys
import termios

PROGRAMS = {
    "bytes": r"os.write(1, b'a\r\nb\n\xff\r'); os.write(2, b'c\n')",
    "size": "print(os.isatty(1), *os.get_terminal_size(1)); input('resize')\n"
    "while os.get_terminal_size(1).columns != 132: time.sleep(0.01)\n"
    "print('resized')",
    "prompt": "print('hello', input('name? '))",
    # Python does not notice a signal that comes just before a sleep until that sleep ends.
    "interrupt": "try:\n print('waiting')\n while True: time.sleep(0.05)\n"
    "except KeyboardInterrupt:\n time.sleep(0.2); print('interrupted once')",
    "curses": "import curses\n"
    "print('key', curses.wrapper(lambda w: (w.addstr('press'), w.getkey())[1]))",
    "suspend": "print('got', input('waiting'))",
    "unstoppable": "import signal\n"
    "signal.signal(signal.SIGTSTP, lambda *_: os.write(1, b'refused'))\n"
    "print('waiting'); time.sleep(1); print('got', input())",
}


def expect(text):
    global seen
    while text not in seen:
        if not select.select([terminal], [], [], 20)[0]:
            os.kill(child, signal.SIGKILL)
            sys.exit(f"never saw {text!r} in {seen!r}")
        seen += os.read(terminal, 4096)
    seen = seen.split(text, 1)[1]


def resize(columns):
    fcntl.ioctl(terminal, termios.TIOCSWINSZ, struct.pack("4H", 30, columns, 0, 0))


name = sys.argv[1]
os.environ.update(PROGRAM="import os, time\n" + PROGRAMS[name], TERM="xterm", PS1="ready$ ")
child, terminal = pty.fork()
if child == 0:
    os.execvp("bash", ["bash", "--norc", "--noediting"])
seen = b""
resize(90)
expect(b"ready$ ")
modes = termios.tcgetattr(terminal)
os.write(terminal, b'gputrace python3 -c "$PROGRAM"\n')

if name == "bytes":
    expect(b"a\r\r\nb\r\n\xff\rc\r\n")
elif name == "size":
    expect(b"True 90 30\r\nresize")
    resize(132)
    os.write(terminal, b"\n")
    expect(b"resized")
elif name == "prompt":
    expect(b"name? ")
    os.write(terminal, b"you\n")
    expect(b"hello you")
elif name == "interrupt":
    expect(b"waiting")
    os.write(terminal, b"\x03")
    expect(b"interrupted once")
elif name == "curses":
    expect(b"press")
    os.write(terminal, b"q")
    expect(b"key q")
elif name == "suspend":
    expect(b"waiting")
    os.write(terminal, b"\x1a")
    expect(b"Stopped")
    os.write(terminal, b"fg\nmore\n")
    expect(b"got more")
elif name == "unstoppable":
    expect(b"waiting")
    os.write(terminal, b"\x1a")
    expect(b"refused")
    os.write(terminal, b"more\n")
    expect(b"got more")

expect(b"no GPU use was seen")
expect(b"ready$ ")
assert termios.tcgetattr(terminal) == modes
os.write(terminal, b"exit\n")
os.wait()
print("as expected")
