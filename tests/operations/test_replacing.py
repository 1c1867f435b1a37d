"""Staged data never shrink without the user's word, and no file silently wins over its namesake."""

import bz2
import gzip
import os
import shutil

import pytest

from tests.dumps import DAYS, YEARS, wobbling, write_months, write_ngrams, write_totals
from tests.mediawiki.dumps import write_wiki
from tests.operations import world
from tests.operations.processes import wordtide
from tests.operations.world import MONTH, run_ingest, staged_rows
from wordtide.ingest.replacing import ANY_LOSS

SHARD = "20200217/eng/1-00000-of-00001.gz"
WORDS = wobbling([[f"word{a}{b}" for a in "abcde" for b in "abcdefghij"]], YEARS)
VIEWS = wobbling([[word.title() for word in WORDS]], DAYS[:31])


def some(counts, count):
    return dict(list(counts.items())[:count])


def without(counts, is_dropped):
    return {
        key: {at: n for at, n in by.items() if not is_dropped(at)} for key, by in counts.items()
    }


def write_hour(folder, titles, stamp="010000"):
    path = folder / f"pagecounts-20121029-{stamp}.gz"
    path.write_bytes(gzip.compress("".join(f"en T{n} 1 0\n" for n in range(titles)).encode()))
    return path


def write_pages(folder, count):
    return write_wiki(folder, "enwiki", [f"Page{n}" for n in range(count)], {})[0]


def staged_and_deleted(root):
    dumps = root / "dumps"
    write_ngrams(dumps, WORDS), write_totals(dumps), write_months(dumps, VIEWS)
    write_hour(dumps, 50, "010007"), write_pages(dumps, 50)
    assert not run_ingest(root).failures
    shutil.rmtree(dumps)
    dumps.mkdir()
    return staged_rows(root)


LOSSES = {
    "the first lines": lambda to: write_ngrams(to, some(WORDS, 10)),
    "fewer years": lambda to: write_ngrams(to, without(WORDS, lambda year: year > 1950)),
    "other words": lambda to: write_ngrams(to, {f"x{w}": by for w, by in WORDS.items()}),
    "totals of few years": lambda to: write_totals(to, {1900: 5, 1901: 5}),
    "fewer titles": lambda to: write_months(to, some(VIEWS, 35))[0],
    "a day less": lambda to: write_months(to, without(VIEWS, lambda day: day.day == 15))[0],
    "most titles of a day": lambda to: write_months(
        to, without(VIEWS, lambda day: day.day == 31) | some(VIEWS, 2)
    )[0],
    "another wiki": lambda to: write_months(to, VIEWS, wiki="de")[0],
    "an hour": lambda to: write_hour(to, 5, "010007"),
    "a more punctual hour": lambda to: write_hour(to, 5),
    "a table": lambda to: write_pages(to, 5),
}


@pytest.mark.parametrize("loss", LOSSES)
def test_a_replacement_that_loses_much_is_refused_until_that_is_accepted(tmp_path, loss):
    before = staged_and_deleted(tmp_path)
    path = LOSSES[loss](tmp_path / "dumps")
    if loss == "a more punctual hour":  # the day can then be staged again
        write_hour(tmp_path / "dumps", 50, "010007")
    for _ in range(2):
        ((name, cause),) = run_ingest(tmp_path).failures.items()
        assert name.endswith(path.name) and f"--accept-loss {path}" in cause
        assert staged_rows(tmp_path) == before
    assert run_ingest(tmp_path, path, allowed_loss=ANY_LOSS).staged == [name]
    assert staged_rows(tmp_path) != before


def test_nightly_fails_on_a_cut_dump_and_the_option_accepts_it(built):
    shard = built / "dumps" / SHARD
    lines = gzip.decompress(shard.read_bytes()).splitlines(keepends=True)
    shard.write_bytes(gzip.compress(b"".join(lines[:2])))
    result = wordtide(built, "nightly")
    assert result.returncode == 1 and "2 lines in place of 12" in result.stderr
    assert world.query(built, "select count(*) from words") == [(9,)]
    result = wordtide(built, "ingest", "--accept-loss")
    assert result.returncode == 0 and "2 lines in place of 12" in result.stderr


def test_a_correction_is_staged_and_reported_with_both_line_counts(tmp_path, capsys):
    staged_and_deleted(tmp_path)
    path = write_ngrams(tmp_path / "dumps", some(WORDS, 48))
    assert run_ingest(tmp_path).staged == [SHARD]
    assert f"Replaced {SHARD} by {path}: 48 lines in place of 50." in capsys.readouterr().err


def test_a_staged_file_is_protected_though_its_receipt_is_damaged(tmp_path):
    staged_and_deleted(tmp_path)
    file = world.staged_file(tmp_path, "1grams")
    world.cut_short(file.with_name("receipt.json"))
    write_ngrams(tmp_path / "dumps", some(WORDS, 10))
    assert list(run_ingest(tmp_path).failures) == [SHARD] and file.exists()
    write_ngrams(tmp_path / "dumps", WORDS)
    assert run_ingest(tmp_path).staged == [SHARD]


@pytest.mark.parametrize("was_staged", [True, False])
@pytest.mark.parametrize("given", ["file", "folder"])
def test_a_dump_given_by_path_is_not_undone_by_the_old_one(tmp_path, capsys, was_staged, given):
    root, old = tmp_path / "w", world.write_month(tmp_path / "w" / "dumps")
    if was_staged:
        run_ingest(root)
    new = world.write_month(tmp_path / "corrected", seed=1)
    assert run_ingest(root, new if given == "file" else new.parent).staged == [MONTH]
    corrected = staged_rows(root)
    new.unlink()
    capsys.readouterr()
    report = run_ingest(root)
    assert (report.staged, report.failures, staged_rows(root)) == ([], {}, corrected)
    assert f"{old} differs from {new}" in capsys.readouterr().err
    assert run_ingest(root, old).staged == [MONTH]


@pytest.mark.parametrize("is_unpacked", [False, True])
@pytest.mark.parametrize("was_staged", [True, False])
def test_two_different_files_with_one_name_wait_for_a_choice(tmp_path, was_staged, is_unpacked):
    old = world.write_month(tmp_path / "dumps" / "a")
    if was_staged:
        run_ingest(tmp_path)
    before = staged_rows(tmp_path)
    new = world.write_month(tmp_path / "dumps" / "b", seed=1)
    if is_unpacked:
        new.with_suffix("").write_bytes(bz2.decompress(new.read_bytes()))
        new.unlink()
        new = new.with_suffix("")
    assert f"two different files, {old} and {new}" in run_ingest(tmp_path).failures[MONTH]
    assert staged_rows(tmp_path) == before
    assert run_ingest(tmp_path, new).staged == [new.name]
    report = run_ingest(tmp_path)
    assert (report.staged, report.failures) == ([], {})


def test_equal_copies_count_once_and_are_not_compared_every_night(tmp_path, monkeypatch):
    month = world.write_month(tmp_path / "dumps")
    (tmp_path / "dumps" / "again").mkdir()
    os.utime(shutil.copy(month, tmp_path / "dumps" / "again"), (1, 1))
    month.with_suffix("").write_bytes(bz2.decompress(month.read_bytes()))
    assert run_ingest(tmp_path).staged == [MONTH]
    monkeypatch.delattr("wordtide.warehouse.stamps.Stamp.of")
    report = run_ingest(tmp_path)
    assert (report.failures, report.skipped) == ({}, {"another copy of a dump": 2})


def test_a_refused_file_neither_undoes_a_choice_nor_is_called_chosen(tmp_path, capsys):
    root = tmp_path / "w"
    write_months(root / "dumps", VIEWS)
    (new,) = write_months(tmp_path / "corrected", some(VIEWS, 49))
    run_ingest(root, new)
    corrected = staged_rows(root)
    write_months(tmp_path / "corrected", some(VIEWS, 5))
    capsys.readouterr()
    assert list(run_ingest(root, new).failures) == [MONTH]
    assert "was chosen" not in capsys.readouterr().err
    assert (run_ingest(root).failures, staged_rows(root)) == ({}, corrected)


def test_a_namesake_that_reaches_dumps_later_does_not_win_over_a_file_that_is_still_there(tmp_path):
    root, new = tmp_path / "w", world.write_month(tmp_path / "corrected", seed=1)
    run_ingest(root, new)
    corrected, old = staged_rows(root), world.write_month(root / "dumps")
    assert f"two different files, {old} and {new}" in run_ingest(root).failures[MONTH]
    assert not run_ingest(root, new).failures and not run_ingest(root).failures
    assert staged_rows(root) == corrected
