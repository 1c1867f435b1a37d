"""A format from outside the package: toy-2020.csv, with rows such as `gold,2020-03-01,7`."""

import re

import pyarrow as pa
import pyarrow.parquet as pq
from pyarrow import csv

from wordtide.errors import DamagedDump
from wordtide.sources.dump import Dump, Staged
from wordtide.sources.lines import LineCounts

COLUMNS = {"word": pa.string(), "period": pa.date32(), "count": pa.int64()}


class ToyDump(Dump):
    kind = "toy"

    def stage(self, job, draft, memory):
        names, types = (
            csv.ReadOptions(column_names=[*COLUMNS]),
            csv.ConvertOptions(column_types=COLUMNS),
        )
        try:
            rows = csv.read_csv(self.path, names, convert_options=types)
        except pa.ArrowInvalid as error:
            raise DamagedDump(str(error)) from None
        pq.write_table(rows, draft)
        return Staged({self.name: LineCounts(kept=len(rows), lines=len(rows))})


def toy_dump(path, sources):
    return ToyDump(path, path.name) if re.fullmatch(r"toy-\d{4}\.csv", path.name) else None
