import os
import sys
from unittest import mock

import pytest
from hypothesis import HealthCheck, settings

from linreg.sandbox import limits

os.environ["PATH"] = os.path.dirname(sys.executable) + os.pathsep + os.environ["PATH"]  # nbgrader calls alembic.

settings.register_profile(
    "quick", derandomize=True, max_examples=25, deadline=None, database=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("quick")


def pytest_addoption(parser):
    parser.addoption("--sweep", action="store_true", help="try many more seeds and generated notebooks")


@pytest.fixture(scope="session")
def sweep(request):
    return request.config.getoption("--sweep")


@pytest.fixture(scope="session", autouse=True)
def raise_time_limits():
    """Raise the sandbox's time limits, so that no result depends on the machine's speed. A test of a limit sets its own."""
    with mock.patch.multiple(limits, CALL_SECONDS=600, STATEMENT_SECONDS=600, FILE_SECONDS=1800, IDLE_SECONDS=600):
        yield


@pytest.fixture
def term(tmp_path, capsys):
    """An empty results directory, in which to grade as an instructor would."""
    from tests.support.results_directory import ResultsDirectory

    return ResultsDirectory(tmp_path, capsys)
