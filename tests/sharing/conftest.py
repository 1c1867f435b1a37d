import pytest

from tests.sharing.browser import CHROMIUM, DRIVER, open_browser
from tests.sharing.fixtures import build_warehouse
from wordtide.queries.published import Published


@pytest.fixture(scope="session")
def root(tmp_path_factory):
    return build_warehouse(tmp_path_factory.mktemp("sharing"))


@pytest.fixture
def build(root):
    return Published(root)


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    if not (CHROMIUM and DRIVER):
        pytest.skip("chromium and chromedriver are not on the PATH")
    with open_browser(tmp_path_factory.mktemp("profile")) as opened:
        yield opened
