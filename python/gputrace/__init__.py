"""Checks whether the GPU timings that a program prints are true.

report = gputrace.run(["python", "bench.py"])
wrong = [claim for claim in report.claims if claim.verdict == "refuted"]
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gputrace._api import Claim as Claim
    from gputrace._api import Error as Error
    from gputrace._api import Finding as Finding
    from gputrace._api import Gap as Gap
    from gputrace._api import HiddenWait as HiddenWait
    from gputrace._api import Line as Line
    from gputrace._api import Location as Location
    from gputrace._api import Report as Report
    from gputrace._api import Run as Run
    from gputrace._api import Timer as Timer
    from gputrace._api import Work as Work
    from gputrace._api import load as load
    from gputrace._api import run as run
else:
    # pytest imports this package in every run, so nothing is loaded until it is used.
    def __getattr__(name: str) -> Any:
        if name not in __all__:
            raise AttributeError(f"module 'gputrace' has no attribute {name!r}")
        return getattr(import_module("gputrace._api"), name)

    def __dir__() -> list[str]:
        return __all__


__all__ = [
    "Claim", "Error", "Finding", "Gap", "HiddenWait", "Line", "Location", "Report", "Run", "Timer",
    "Work", "load", "run",
]  # fmt: skip


def load_ipython_extension(shell: Any) -> None:
    import_module("gputrace.notebook").add_magic(shell)
