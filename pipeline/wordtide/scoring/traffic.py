"""How much the wiki's articles were read on each day. Outages and steps are judged by this."""

import json

from wordtide.sources.pageviews.calendar import Traffic
from wordtide.terms.wikis import NOT_AN_ARTICLE, main_pages
from wordtide.warehouse import sql
from wordtide.warehouse.derived import Derived, Work, step


def traffic_of(derived: Derived, wiki: str, files: dict[str, str]) -> Traffic:
    """`files` holds each unit's staged file."""
    folders = derived.map(_day_traffic, [(file, wiki) for file in files.values()])
    found = (json.loads((folder / "traffic.json").read_bytes()) for folder in folders)
    return dict(zip(files, found, strict=True))


@step("Weighing days", "derive/day_traffic")
def _day_traffic(work: Work, file: str, wiki: str) -> None:
    values = {"not_an_article": NOT_AN_ARTICLE, "main_pages": main_pages(wiki)}
    query = sql.filled("derive/day_traffic", staged=work.staged([file]), **values)
    with work.connect() as connection:
        traffic = dict(sorted(connection.sql(query).fetchall()))
    (work.out / "traffic.json").write_text(json.dumps(traffic))
