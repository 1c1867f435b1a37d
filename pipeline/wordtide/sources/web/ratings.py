"""The human ratings on which the two papers report."""

import hashlib
from pathlib import Path

from wordtide.sources.web.remote import Checksum, DownloadPlan, Remote, below


class RatingsChecksum(Checksum):
    """Of the pairs and their ratings to two decimals, whatever their order, case and spacing."""

    def matches(self, path: Path) -> bool:
        rows = [line.split() for line in path.read_bytes().lower().splitlines() if line.strip()]
        try:
            lines = [b"%s %s %.2f\n" % (a, b, float(rating)) for a, b, rating in rows]
        except ValueError:
            return False
        return hashlib.new(self.algorithm, b"".join(sorted(lines))).hexdigest() == self.digest


# Name -> rough size and SHA-256.
RATINGS = {
    "EN-MTurk-287.txt": (7200, "e64b1fb1c657540acb564b90283c59828a718c9c1205a933a5daac994d60a7b5"),
    "EN-MC-30.txt": (550, "89bad5e522244c501673cddde42cfe065e0292c5910382c5e27226553b825b6c"),
}


def plan_ratings(base_url: str) -> DownloadPlan:
    return DownloadPlan(
        [
            Remote(below(base_url, name), Path(name), None, RatingsChecksum("sha256", digest), size)
            for name, (size, digest) in RATINGS.items()
        ]
    )
