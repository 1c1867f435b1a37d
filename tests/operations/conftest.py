import os
import shutil
import subprocess

import pytest

from tests.operations import world
from wordtide.warehouse import sql


@pytest.fixture(scope="session")
def original(tmp_path_factory):
    root = world.write_world(tmp_path_factory.mktemp("original"))
    world.rebuild(root)
    return root


@pytest.fixture(scope="session")
def original_tables(original):
    return world.tables(original)


@pytest.fixture(scope="session")
def grown(original, tmp_path_factory):
    """The original after one more day and a second build."""
    root = shutil.copytree(original, tmp_path_factory.mktemp("grown") / "w", symlinks=True)
    world.write_new_day(root / "dumps")
    world.rebuild(root)
    return root


@pytest.fixture(scope="session")
def grown_tables(grown):
    return world.tables(grown)


@pytest.fixture
def built(original, tmp_path):
    """A warehouse with one build, for the test to change."""
    return shutil.copytree(original, tmp_path / "warehouse", symlinks=True)


@pytest.fixture
def twice_built(grown, tmp_path):
    return shutil.copytree(grown, tmp_path / "warehouse", symlinks=True)


@pytest.fixture
def sql_folder(tmp_path, monkeypatch):
    """A copy of sql/ that is used in its place. Edit it before the first run that follows."""
    monkeypatch.setattr(sql, "SQL_DIR", shutil.copytree(sql.SQL_DIR, tmp_path / "sql"))
    sql.read.cache_clear()
    yield sql.SQL_DIR
    sql.read.cache_clear()


@pytest.fixture
def unprivileged():
    """A wrapper under which permissions count, even for root."""
    if os.geteuid():
        return []
    wrapper = ["setpriv", "--bounding-set=-dac_override,-dac_read_search"]
    if not shutil.which("setpriv") or subprocess.run([*wrapper, "true"]).returncode:
        pytest.skip("root can read every file")
    return wrapper
