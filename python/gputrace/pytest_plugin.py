"""The options of `pytest --gputrace`. Without the flag nothing else is loaded."""

from __future__ import annotations

import pytest  # Its types are named only in annotations, since old releases lack them.


def pytest_addoption(parser: pytest.Parser) -> None:
    group = parser.getgroup("gputrace")
    group.addoption(
        "--gputrace", action="store_true", help="check the GPU timings of each test with gputrace"
    )
    group.addoption(
        "--gputrace-fail-on",
        choices=["error", "warning", "unchecked", "never"],
        default="error",
        help="what fails the run (default: error)",
    )
    group.addoption(
        "--gputrace-suppressions", metavar="FILE", help="leave out the findings that it lists"
    )


@pytest.hookimpl(tryfirst=True)
def pytest_cmdline_main(config: pytest.Config) -> int | None:
    if not config.option.gputrace or config.option.help or config.option.collectonly:
        return None
    from gputrace import _pytest_session

    return _pytest_session.start(config)
