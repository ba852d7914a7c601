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
    "interrupt_under_timeout": "import signal; signal.signal(signal.SIGINT, signal.SIG_DFL)\n"
    "print('waiting', flush=True); time.sleep(60)",
    "curses": "import curses\n"
    "print('key', curses.wrapper(lambda w: (w.addstr('press'), w.getkey())[1]))",
    "suspend": "print('got', input('waiting'))",
    "unstoppable": "import signal\n"
    "signal.signal(signal.SIGTSTP, lambda *_: os.write(1, b'refused'))\n"
    "print('waiting'); time.sleep(1); print('got', input())",
    "stops_itself": "import signal; signal.raise_signal(signal.SIGSTOP); print('got', input())",
    "background": "print('got', input())",
    "modes_through_stdout": "import termios, tty\n"
    "before = termios.tcgetattr(0); print('cooked'); tty.setraw(0)\n"
    "same = [f(1) == f(0) for f in (termios.tcgetattr, os.tcgetpgrp, os.ttyname)]\n"
    "os.write(1, b'raw\\n'); termios.tcsetattr(1, termios.TCSADRAIN, before)\n"
    "print(same, termios.tcgetattr(0) == before)",
    "keys_from_stderr": "import termios, tty\n"
    "before = termios.tcgetattr(2); tty.setcbreak(2); print('press')\n"
    "print('key', os.read(2, 1)); termios.tcsetattr(2, termios.TCSANOW, before)",
    "keys_under_timeout": "print('got', input('waiting'))",
    "pipeline": "print('piped')",
}
COMMANDS = {
    "background": 'set -b; gputrace python3 -c "$PROGRAM" &',
    "shell": "PS1='inner$ ' gputrace bash --norc",
    "python_prompt": "gputrace python3 -q",
    "interrupt_under_timeout": 'gputrace timeout 60 python3 -c "$PROGRAM" | cat',
    "keys_under_timeout": 'gputrace timeout 60 python3 -c "$PROGRAM"',
    "pipeline": 'gputrace timeout 60 python3 -c "$PROGRAM" | (cat; head -1 /dev/tty | tr a-z A-Z)',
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
os.environ.update(PROGRAM="import os, time\n" + PROGRAMS.get(name, ""), TERM="xterm", PS1="ready$ ")
child, terminal = pty.fork()
if child == 0:
    os.execvp("bash", ["bash", "--norc", "--noediting"])
seen = b""
resize(90)
expect(b"ready$ ")
modes = termios.tcgetattr(terminal)
os.write(terminal, COMMANDS.get(name, 'gputrace python3 -c "$PROGRAM"').encode() + b"\n")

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
elif name in ("suspend", "keys_under_timeout"):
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
elif name in ("stops_itself", "background"):
    expect(b"Stopped")
    os.write(terminal, b"fg\nmore\n")
    expect(b"got more")
elif name == "modes_through_stdout":
    expect(b"cooked\r\nraw\n[True, True, True] True\r\n")
elif name == "keys_from_stderr":
    expect(b"press")
    os.write(terminal, b"q")
    expect(b"key b'q'")
elif name == "shell":
    os.write(terminal, b"sh -c 'echo wait$0; exec sleep 60' ing\n")
    expect(b"waiting")
    os.write(terminal, b"\x1a")
    expect(b"Stopped")
    os.write(terminal, b"kill -9 %1; disown; exit\n")
elif name == "python_prompt":
    expect(b">>> ")
    os.write(terminal, b"6 * 7\n")
    expect(b"42\r\n")
    expect(b">>> ")
    os.write(terminal, b"\x04")
elif name == "interrupt_under_timeout":
    expect(b"waiting")
    os.write(terminal, b"\x03")
elif name == "pipeline":
    expect(b"piped")
    os.write(terminal, b"typed\n")
    expect(b"TYPED")

if name != "pipeline":
    expect(b"no GPU use was seen")
expect(b"ready$ ")
assert termios.tcgetattr(terminal) == modes
os.write(terminal, b"exit\n")
os.wait()
print("as expected")
