from types import SimpleNamespace

import pytest

from tests.download.site import Site
from wordtide.sources.web import client as client_module
from wordtide.sources.web.client import Client
from wordtide.warehouse.folder import Warehouse


@pytest.fixture
def site(monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with Site() as running:
        yield running


@pytest.fixture(autouse=True)
def sleeps(monkeypatch):
    """The waits that were asked for. None is waited."""
    asked = []
    monkeypatch.setattr(client_module, "time", SimpleNamespace(sleep=asked.append))
    return asked


@pytest.fixture
def client():
    with Client("operator@example.org") as opened:
        yield opened


@pytest.fixture
def make_warehouse(tmp_path, site):
    """A warehouse whose every base URL is the loopback site."""

    def make(extra='contact = "operator@example.org"'):
        urls = [f'{name}_url = "{site.url}"' for name in ("ngrams", "views", "wiki", "ratings")]
        (tmp_path / "settings.toml").write_text("\n".join(["[download]", *urls, extra]))
        return Warehouse(tmp_path)

    return make
