"""Real data that lives beside the checkout. Tests that need it skip when it is absent."""

import os
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[1]
# For child processes, which must run this checkout whichever one is installed.
PYTHONPATH = os.pathsep.join([str(ROOT), str(ROOT / "pipeline")])
DATA = Path(os.environ.get("WORDTIDE_TEST_DATA", ROOT.parent / "shared" / "data"))

needs_data = pytest.mark.skipif(not DATA.is_dir(), reason="the real data are not here")
