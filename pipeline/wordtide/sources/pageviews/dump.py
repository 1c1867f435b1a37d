"""What every page view dump has in common: one of Wikimedia's datasets, and a stretch of time."""

from dataclasses import dataclass
from datetime import date, datetime, timedelta
from functools import cached_property
from typing import Any, ClassVar

from wordtide.sources.dump import Dump
from wordtide.terms.wikis import capitals_of


@dataclass(frozen=True)
class ViewDump(Dump):
    source: str  # the dataset, as the table `days` and receipts call it
    period: str  # hour, day or month
    stamp: datetime  # from the name: the first day, or about the END of the hour counted

    kind = "views"
    deciding_facts: ClassVar = {"wiki": None, "capitals": "usual"}

    @cached_property
    def start(self) -> datetime:
        """Of the time counted. A late hourly file is common; an early one by minutes only."""
        if self.period != "hour":
            return self.stamp
        end = (self.stamp + timedelta(minutes=10)).replace(minute=0, second=0)
        return end - timedelta(hours=1)

    @property
    def day(self) -> date:
        return self.start.date()

    @property
    def order(self) -> tuple[datetime, float, str]:
        """By time. Of two files for one hour, the one stamped nearer to its end comes first."""
        return self.start, abs((self.stamp - self.start).total_seconds() - 3600), self.key

    @property
    def receipt_id(self) -> str:
        return f"views/{self.source}/{self.day if self.period == 'hour' else self.key}"

    @property
    def staged_share(self) -> float:
        return {"hour": 0.1, "day": 0.2, "month": 0.4}[self.period]  # the other wikis are shed

    def facts(self, wiki: str) -> dict[str, Any]:
        facts = {"source": self.source, "wiki": wiki, "capitals": capitals_of(wiki)}
        return facts if self.period == "hour" else facts | {"is_monthly": self.period == "month"}
