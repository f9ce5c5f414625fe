import os
from pathlib import Path

import pytest


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    """CI installs all that the tests need, so a skip there hides a fault."""
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome = "failed"
        report.longrepr = f"tests may not skip in CI: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def cases():
    return Path(__file__).parent / "cases"
