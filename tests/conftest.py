import os
import shutil

import pytest
from clusters import DaskCluster
from hypothesis import HealthCheck, settings

from piglet.cli import app
from piglet.workers.processes import every_core

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=list(HealthCheck),
)
settings.load_profile("seeded")


@pytest.hookimpl(optionalhook=True)
def pytest_xdist_auto_num_workers():
    """One more than the cores, since tests of streams and signals spend much time waiting."""
    return every_core() + 1


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    report = yield
    if report.skipped and os.environ.get("CI"):
        report.outcome, report.longrepr = "failed", f"nothing may skip in CI: {report.longrepr}"
    return report


@pytest.fixture(autouse=True)
def in_scratch_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True, scope="session")
def data_of_fixtures(tmp_path_factory):
    """Every play notes where its ROM is, which must not go into the user's own data folder."""
    with pytest.MonkeyPatch.context() as patch:
        folder = tmp_path_factory.mktemp("data")
        patch.setenv("PIGLET_DATA", str(folder))
        yield folder


@pytest.fixture(autouse=True)
def own_data(data_of_fixtures, tmp_path_factory, monkeypatch):
    """A test finds the ROMs that wider fixtures have played, but not those of other tests."""
    folder = shutil.copytree(data_of_fixtures, tmp_path_factory.mktemp("data"), dirs_exist_ok=True)
    monkeypatch.setenv("PIGLET_DATA", str(folder))


@pytest.fixture
def piglet_command(capsys):
    """Runs the command in this process, and gives its status, output and errors."""

    def run(*arguments):
        capsys.readouterr()
        status = app.run([str(argument) for argument in arguments])
        return (status, *capsys.readouterr())

    return run


@pytest.fixture
def refusal(piglet_command):
    """Runs a command that must be refused in one line, and gives that line."""

    def run(*arguments):
        status, _, errors = piglet_command(*arguments)
        assert status == 2
        (line,) = errors.splitlines()
        return line

    return run


@pytest.fixture
def dask_cluster(tmp_path):
    with DaskCluster(tmp_path) as cluster:
        cluster.start()
        yield cluster
