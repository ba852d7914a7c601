import sys

from gputrace import _launcher

try:
    _launcher.become(sys.argv[1:])
except OSError as error:
    print(f"gputrace: {error}", file=sys.stderr)
    sys.exit(125)
