import os
import secrets
import shutil
from contextlib import closing
from pathlib import Path

import pytest
from sqlalchemy import create_engine, make_url

from benchmarks.harness.studies import Clock
from commonwhy.annotation.store.database import Database
from commonwhy.cli import main
from commonwhy.core.errors import UserError
from commonwhy.core.folders import comve_folder
from commonwhy.data import download
from commonwhy.pipeline.catalog import BUNDLED, find_system
from commonwhy.pipeline.runtime import hub
from tests.support import need, tiny

SHARED = Path(os.environ.get("COMMONWHY_TEST_SHARED", Path(__file__).parents[2] / "shared"))
# Found before the tests get a cache of their own, so that it is downloaded once for all runs.
USERS_COMVE = comve_folder(None)


def pytest_make_parametrize_id(val, argname):
    # Archives hold the time of their making, and all workers must name a test alike.
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session", autouse=True)
def _apart_from_the_user(tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        for name in ("COMMONWHY_DATA", "COMMONWHY_DEVICE", "COMMONWHY_GRAPH", "COMMONWHY_HOST"):
            patch.delenv(name, raising=False)
        patch.setenv("COMMONWHY_DB", str(tmp_path_factory.mktemp("data") / "studies.db"))
        # Workers share the cache, so that each generator is converted once.
        base = tmp_path_factory.getbasetemp()
        run_folder = base.parent if "PYTEST_XDIST_WORKER" in os.environ else base
        patch.setenv("COMMONWHY_CACHE", str(run_folder / "cache"))
        yield


@pytest.fixture(scope="session")
def comve():
    """The folder of the real ComVE: a copy at hand, or else what `commonwhy data comve` gets."""
    if (SHARED / "comve").is_dir():
        return SHARED / "comve"
    try:
        download.download_comve(USERS_COMVE, download.COMVE_URL, download.pinned_hashes(), print)
    except UserError as error:
        # A file with the wrong hash is our fault. A machine without a connection is not.
        if not isinstance(error.__cause__, OSError):
            raise
        pytest.skip("ComVE could not be downloaded")
    return USERS_COMVE


@pytest.fixture(scope="session")
def peers():
    """Other teams' outputs, which commonwhy neither holds nor downloads."""
    if not (SHARED / "peers").is_dir():
        pytest.skip("no copy of other teams' outputs; see docs/background/architecture.md")
    return SHARED / "peers"


@pytest.fixture
def clock():
    return Clock()


@pytest.fixture(params=["sqlite", "postgresql"])
def location(request, tmp_path):
    """An empty database of each kind."""
    if request.param == "sqlite":
        yield str(tmp_path / "studies.db")
        return
    server = os.environ.get("COMMONWHY_TEST_POSTGRES")
    need(server, "no PostgreSQL; set COMMONWHY_TEST_POSTGRES to a URL")
    url, name = make_url(server), f"test_{secrets.token_hex(6)}"
    engine = create_engine(url.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT")
    with engine.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        yield url.set(database=name).render_as_string(hide_password=False)
        connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    engine.dispose()


@pytest.fixture
def database(location, clock):
    with closing(Database(location, clock)) as opened:
        yield opened


@pytest.fixture
def sqlite(tmp_path, clock, monkeypatch):
    """For what doesn't depend on the kind of database. Commands use it too."""
    monkeypatch.setenv("COMMONWHY_DB", str(tmp_path / "studies.db"))
    with closing(Database(str(tmp_path / "studies.db"), clock)) as opened:
        yield opened


@pytest.fixture
def run(capsys):
    """Run a command that must succeed, and return its standard output."""

    def run_command(*arguments):
        capsys.readouterr()
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        assert not ended.value.code
        return capsys.readouterr().out

    return run_command


@pytest.fixture
def refused():
    """Run a command that must fail with one line, and return that line."""

    def run_command(*arguments):
        with pytest.raises(SystemExit) as ended:
            main([str(argument) for argument in arguments])
        message = ended.value.code
        assert isinstance(message, str)
        assert "\n" not in message
        return message

    return run_command


@pytest.fixture(scope="session")
def tiny_comve(tmp_path_factory):
    return tiny.write_comve(tmp_path_factory.mktemp("comve"))


@pytest.fixture(scope="session")
def tiny_bases(tmp_path_factory):
    return tiny.write_bases(tmp_path_factory.mktemp("bases"))


@pytest.fixture(scope="session")
def tiny_system(tmp_path_factory, tiny_comve, tiny_bases):
    """All four stages, trained by `commonwhy train` on tiny seeded models."""
    folder = tmp_path_factory.mktemp("systems") / "tiny"
    for stage in ("validator", "conceptor", "generator", "scorer"):
        with pytest.raises(SystemExit) as ended:
            main(tiny.training_arguments(stage, tiny_bases, tiny_comve, folder))
        assert not ended.value.code
    return folder


@pytest.fixture(scope="session")
def paper_bert(tmp_path_factory):
    """Its real conceptor and generator, without the stages whose models CI doesn't have."""
    folder = tmp_path_factory.mktemp("systems") / "real"
    for stage in ("conceptor", "generator"):
        shutil.copytree(BUNDLED / "paper-bert" / stage, folder / stage)
    return folder


@pytest.fixture(scope="session")
def offline(paper_bert, tmp_path_factory):
    """The environment of a machine with no connection, and only those two base models cached."""
    cache = tmp_path_factory.mktemp("hub")
    for card in find_system(str(paper_bert)).cards.values():
        model = hub.fetch(card.base_model, card.base_revision).parent.parent
        (cache / model.name).symlink_to(model)
    return {**os.environ, "HF_HUB_OFFLINE": "1", "HF_HUB_CACHE": str(cache)}
