import os
import subprocess
import sys

import pytest

from tests import world
from tests.dumps import build
from tests.shared import ROOT
from wordtide import Wordtide


@pytest.fixture(scope="session")
def world_dumps(tmp_path_factory):
    return world.write_dumps(tmp_path_factory.mktemp("dumps"))


@pytest.fixture(scope="session")
def world_root(tmp_path_factory, world_dumps):
    """A warehouse of tests/world.py. Its path has characters that SQL and globs treat specially."""
    root = tmp_path_factory.mktemp("warehouses") / "it's [a] x=1 $world"
    terms = {"weather": ["rain", "Storm", "acid rain", "gold coin ship", "steady", "nowhere"]}
    build(root, world_dumps, settings=world.SETTINGS, vocabularies=terms).close()
    return root


@pytest.fixture(scope="session")
def tide(world_root):
    with Wordtide(world_root) as opened:
        yield opened


@pytest.fixture(scope="session")
def db(tide):
    return tide.build.connection


@pytest.fixture
def checked_python(request):
    """Python with bounds checks. numba's cache does not see those, so it is a separate one."""
    cache = request.config.cache.mkdir("numba-checked")
    env = {**os.environ, "NUMBA_BOUNDSCHECK": "1", "NUMBA_CACHE_DIR": str(cache)}
    return lambda *arguments: subprocess.run(
        [sys.executable, *map(str, arguments)], cwd=ROOT, env=env, capture_output=True, text=True
    )
