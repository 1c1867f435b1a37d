"""Rewrites the list of main pages. Give it the folder languages/i18n of a MediaWiki release."""

import json
import sys
from pathlib import Path

from wordtide.terms.wikis import MAIN_PAGES

if __name__ == "__main__":
    files = [path for path in sorted(Path(sys.argv[1]).glob("*.json")) if path.stem != "qqq"]
    titles = {path.stem: json.loads(path.read_bytes()).get("mainpage") for path in files}
    rows = [f"{code}\t{title}\n" for code, title in titles.items() if title]
    MAIN_PAGES.write_text("".join(rows), encoding="utf-8")
