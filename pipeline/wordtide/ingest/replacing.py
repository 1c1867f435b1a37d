"""What staging a dump again would lose. The staged copy may be the only one."""

from pathlib import Path

from wordtide.sources.names import HourlyViews, recognise
from wordtide.text import Sql, counted, identifier
from wordtide.warehouse.manifest import StagedDump, Unit

# The share of a dump's lines or entries (a word's year, a title's day) that may go unasked.
# A correction changes only a few.
USUAL_LOSS = 0.1
# Taking out robots, as Wikimedia's revisions do, also drops every title that only they asked for.
REVISION_LOSS = 0.4
ANY_LOSS = 1.0
# Whatever its size, a file may not lack more of the staged words or titles, or of one day's.
_MOST_OTHER_KEYS = 0.5


def replacements(earlier: Unit | None, unit: Unit) -> list[tuple[StagedDump, StagedDump]]:
    """Each staged dump that another file would take the place of, with that file."""
    if not earlier:
        return []
    held = {_place(dump): dump for dump in earlier.dumps}
    pairs = ((held.get(_place(dump)), dump) for dump in unit.dumps)
    return [(old, new) for old, new in pairs if old and old.checksum != new.checksum]


def _place(dump: StagedDump) -> object:
    """Files with different names may count the same hour."""
    found = recognise(Path(dump.name)) if dump.key.startswith("page") else None
    return found.hour if isinstance(found, HourlyViews) else dump.key


def line_counts(old: StagedDump, new: StagedDump) -> str:
    counts = f"{counted(new.lines, 'line')} in place of {old.lines:,}"
    is_plain = (old.kept, new.kept) == (old.lines, new.lines)
    return counts if is_plain else f"{counts}, {new.kept:,} kept in place of {old.kept:,}"


def losses(
    earlier: Unit | None, file: Path | None, unit: Unit, draft: Path, allowed: float, memory: int
) -> dict[str, str]:
    """By key, the dumps of `unit` that would lose over `allowed` of what is staged, and what.

    `file` is the staged file, if it is sound. It may have outlived its receipt, `earlier`.
    """
    pairs = replacements(earlier, unit)
    if allowed >= ANY_LOSS or (earlier and not pairs):
        return {}
    shrunk = [(old, new) for old, new in pairs if new.kept < (1 - allowed) * old.kept]
    if shrunk:
        return {new.key: line_counts(old, new) for old, new in shrunk}
    lost = _lost_days(earlier, unit) if earlier else None
    if file and not lost:
        lost = _lost_rows(file, draft, allowed, memory)
    if not lost:
        return {}
    counts = {new.key: f"{line_counts(old, new)}, and {lost}" for old, new in pairs}
    return counts or {dump.key: lost for dump in unit.dumps}


def _lost_days(earlier: Unit, unit: Unit) -> str | None:
    now = unit.hours_with_views()
    days = [day for day, hours in earlier.hours_with_views().items() if hours - now.get(day, set())]
    return f"less of {counted(len(days), 'day')}, from {min(days)}" if days else None


def _lost_rows(file: Path, draft: Path, allowed: float, memory: int) -> str | None:
    import pyarrow.parquet as pq

    from wordtide.warehouse import sql

    def size(of: pq.FileMetaData) -> int:
        groups = map(of.row_group, range(of.num_row_groups))
        return sum(group.column(of.num_columns - 1).num_values for group in groups)

    old, new = map(pq.read_metadata, (file, draft))
    if size(new) < (1 - allowed) * size(old):
        return f"{size(new):,} entries in place of {size(old):,}"
    keys = [old.schema.names[0], *({"second_word"} & set(old.schema.names))]
    key = Sql(", ".join(f"lower({identifier(column)}::varchar)" for column in keys))
    files = {"earlier": sql.parquet([file]), "draft": sql.parquet([draft])}
    with sql.connect(memory, 1, draft.with_suffix(".spill")) as connection:
        query = sql.filled("queries/lost_keys", key=key, **files)
        ((gone,),) = connection.sql(query).fetchall()
        if gone > _MOST_OTHER_KEYS * old.num_rows:
            return f"lacks {gone:,} of the {counted(old.num_rows, 'staged row')}"
        query = sql.filled("queries/thinned_days", most=_MOST_OTHER_KEYS, **files)
        thinned = connection.sql(query).limit(1).fetchall() if keys == ["title"] else []
    return "{1:,} titles in place of {2:,} on {0}".format(*thinned[0]) if thinned else None
