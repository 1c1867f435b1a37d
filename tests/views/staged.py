"""Writing small page view dumps, staging them and reading the result back."""

import bz2
import gzip
from collections import Counter
from datetime import date

import pyarrow.parquet as pq

from wordtide.sources.formats import recognise
from wordtide.sources.pageviews.names import HourlyViews
from wordtide.sources.pageviews.staging import stage_day, stage_period

MEMORY = 1 << 27
PACKERS = {".gz": gzip.compress, ".bz2": bz2.compress}


def write(folder, name, content):
    """A dump of these lines, or of exactly these bytes, packed as its name says."""
    if not isinstance(content, bytes):
        content = "".join(f"{line}\n" for line in content).encode(errors="surrogateescape")
    path = folder / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(PACKERS.get(path.suffix, bytes)(content))
    return recognise(path)


def stage(dump, target, wiki="en", memory=MEMORY):
    if isinstance(dump, HourlyViews):
        return stage_day([dump], None, target, wiki, memory)
    return stage_period(dump, target, wiki, memory)


def titles_in(target):
    return pq.read_table(target)["title"].to_pylist()


def views_in(target):
    """Views by (title, day, "desktop" or "mobile"), without zeros."""
    views = Counter()
    for row in pq.read_table(target).to_pylist():
        for access in ("desktop", "mobile"):
            for day, count in zip(row["days"], row[access], strict=True):
                views[row["title"], day, access] += count
    return +views


def totals_in(target):
    """Views by title."""
    totals = Counter()
    for (title, _, _), count in views_in(target).items():
        totals[title] += count
    return totals


def fates(lines):
    return lines.kept, lines.filtered, lines.rejected


def staged_views(manifest):
    """As `views_in`, over a whole warehouse."""
    return sum(
        (views_in(manifest.parquet(receipt)) for receipt in manifest.of_kind("views")), Counter()
    )


def staged_days(manifest):
    """The coverage of each day, in a warehouse where no two receipts share one."""
    receipts = manifest.of_kind("views")
    return {
        date.fromisoformat(day): seen for receipt in receipts for day, seen in receipt.days.items()
    }
