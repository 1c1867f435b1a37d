"""A small warehouse as format 1 had it, without its dumps. Run this module to write it again."""

import json
import shutil
import subprocess
import sys
import tarfile
import tempfile
from pathlib import Path

from tests.dumps import DAYS, YEARS, wobbling, write_months, write_ngrams, write_totals
from tests.operations.world import cut_short, write_new_day
from tests.shared import ROOT

COMMIT = "fe2f672"
MAIN = "from pipeline.cli.main import main; main()"
ARCHIVE = Path(__file__).with_name("format_1.tar.xz")
SETTINGS = '[sources]\nwiki = "ka"\n[lexicon]\nsize = 6\n[download]\ncontact = "me"\n'
WORDS = wobbling([["blessing", "bleſſing", "office", "oﬃce"], ["λόγος", "ΛΌΓΟΣ", "tin"]], YEARS)
WORDS |= {"gold": {year: 5000 + year % 7 * 100 for year in YEARS}}
PAIRS = {"bleſſing office": {1950: 3}, "blessing oﬃce": {1960: 4}, "blessing office": {1960: 1}}
VIEWS = wobbling([["თბილისი", "Gold", "Office"]], DAYS[:14] + DAYS[15:31])
QUESTIONS = [
    ["pair", "gold", "office"],
    ["pair", "gold office gold", "gold"],
    ["pair", "gold", "office", "--years", "1920-1980"],
    ["related", "gold"],
    ["related", "Gold", "-m", "twsr_senses"],
    ["related", "gold office gold"],
    ["match", "senses", "mine"],  # not the other way: two terms of mine are now one word
    ["related", "gold", "--days", "2021-01-01..2021-01-31"],
    ["sql", "from word_days where word = 'gold' and day = '2021-01-02'"],
]


def write(folder):
    (source := folder / "source").mkdir()
    files = subprocess.check_output(["git", "archive", COMMIT, "pipeline", "sql"], cwd=ROOT)
    subprocess.run(["tar", "x"], input=files, cwd=source, check=True)
    root, dumps = folder / "warehouse", folder / "warehouse" / "dumps"

    def wordtide(*arguments):
        main = [sys.executable, "-c", MAIN]
        command = [*main, *arguments, "--warehouse", root]
        return subprocess.run(command, cwd=source, stdout=subprocess.PIPE).stdout

    write_ngrams(dumps, WORDS), write_ngrams(dumps, PAIRS, n=2), write_totals(dumps)
    write_months(dumps, VIEWS, wiki="ka"), cut_short(write_new_day(dumps))
    (root / "settings.toml").write_text(SETTINGS)
    (root / "vocabularies").mkdir()
    (root / "vocabularies" / "mine.txt").write_text("თბილისი\ngold\nquelqu’un\nquelqu'un\n")
    (root / "vocabularies" / "senses.txt").write_text("office\tOffice\tGold\ngold office gold\n")
    wordtide("nightly")
    answers = [json.loads(wordtide(*question, "--format", "json")) for question in QUESTIONS]
    (root / "answers.json").write_text(json.dumps(answers))
    shutil.rmtree(dumps), shutil.rmtree(root / "derived"), (root / "last_run.json").unlink()
    for receipt in root.rglob("receipt.json"):
        receipt.write_text(receipt.read_text().replace(str(root), "/srv/wordtide"))
    with tarfile.open(ARCHIVE, "w:xz") as archive:
        archive.add(root, ".")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        write(Path(scratch))
