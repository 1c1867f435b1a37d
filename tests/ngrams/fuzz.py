"""Random shards, sound, mutated and cut, on which the scanner must agree with its plain twin.

Run as `python -m tests.ngrams.fuzz SEED ROUNDS SECONDS`; it stops when both have passed.
"""

import gzip
import random
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

from tests.naive import ngrams as naive
from tests.ngrams.staged import shard_of, staged
from wordtide.sources.lines import LineCounts

WORDS = [
    *("a", "A", "war", "War", "WAR", "null", '"', '""', ",", "1984"),
    *("_", "__", "EM_LINESCROLL", "NOUN", "_noun", "x_START_", "_END"),
    *("É", "İ", "ẞ", "Ⱥ", "\u212a", "ΟΔΟΣ", "Война", "中国", "𐐀", "😀", "𠀀"),
    *("\U0010ffff", "\x7f", "\x01"),
    *("w" * length for length in (29, 30, 31, 32, 62, 63, 64, 65, 999, 1000, 2000)),
    "Ⱥ" * 999,
]
TAGS = ["_NOUN", "_X", "_.", "_PRON", "_CONJ", "_ADP", "_NOUN_", "_NOUNS", "_Y"]
WILDCARDS = ["_NOUN_", "_._", "_X_", "_START_", "_END_", "_ROOT_"]
DEBRIS = [
    *(bytes([byte]) for byte in b'\t\t\n\r ,,"_09/:-\0\x80\xc3\xe2\xf0\xff'),
    *(b"", b"", b"9" * 17, b"1" * 70, b"\xc0\x80", b"\xe0\x9f\xbf", b"\xed\xa0\x80"),
    *(b"\xf0\x8f\xbf\xbf", b"\xf4\x90\x80\x80", b"\xf8\x88\x80\x80"),
]


def random_key(dice, release, n):
    tokens = [dice.choice(WORDS) for _ in range(n)]
    if dice.random() < 0.3:
        place = dice.randrange(n)
        tokens[place] = dice.choice([tokens[place] + dice.choice(TAGS), dice.choice(WILDCARDS)])
    key = " ".join(tokens)
    if '"' in key and release == 2009 and dice.random() < 0.7:
        return '"' + key.replace('"', '""') + '"'
    return key


def random_number(dice):
    edges = [0, 1, 2**18 - 2, 2**18 - 1, 2**18, 2**31, 2**32 - 1, 2**50 - 1, 10**18 - 1]
    return dice.choice([dice.choice(edges), *(dice.randrange(10**n) for n in (1, 2, 5, 9, 18))])


def random_text(dice, release, n):
    lines = []
    for _ in range(dice.choice([1, 3, 30])):
        key = random_key(dice, release, n)
        span = dice.choice([range(2000, 2020), range(10_000)])
        years = sorted(dice.sample(span, dice.choice([1, 2, 20])), reverse=dice.random() < 0.05)
        fields = 3 if release == 2009 else 2
        entries = [[f"{y:04}", *(str(random_number(dice)) for _ in range(fields))] for y in years]
        if release == 2020:
            lines.append("\t".join([key, *map(",".join, entries)]))
        else:
            lines += ["\t".join([key, *entry]) for entry in entries] * dice.choice([1, 1, 2])
    ending = dice.choice(["\n", "\n", "\r\n"])
    return "".join(line + ending for line in lines).encode()


def damaged(dice, text):
    text = bytearray(text)
    for _ in range(dice.choice([0, 1, 5, 50])):
        at = dice.randrange(len(text) + 1)
        text[at : at + dice.choice([0, 1, 1, 3])] = dice.choice(DEBRIS)
    return bytes(text[: dice.randrange(len(text) + 1)] if dice.random() < 0.3 else text)


def check_round(seed, folder):
    dice = random.Random(seed)
    release, n = dice.choice([2009, 2012, 2020]), dice.choice([1, 2])
    text = damaged(dice, random_text(dice, release, n))
    dump = shard_of(folder, gzip.compress(text, 0), release, n, ".gz")
    with (
        mock.patch.object(LineCounts, "check"),  # compare however much is rejected
        mock.patch("wordtide.sources.ngrams.reading.BLOCK_BYTES", dice.choice([7, 300, 1 << 16])),
        mock.patch("wordtide.sources.ngrams.staging.GROUP_SIZE", dice.choice([5, 1000])),
    ):
        found = staged(dump, folder, memory=dice.choice([400, 10_000, 1 << 20]))
    assert found == naive.read_shard(text, release, n), f"seed {seed} disagrees"


if __name__ == "__main__":
    seed, rounds, seconds = map(int, sys.argv[1:])
    with tempfile.TemporaryDirectory() as scratch:
        check_round(seed, Path(scratch))  # compiles
        done, deadline = 1, time.monotonic() + seconds
        while done < rounds or time.monotonic() < deadline:
            check_round(seed + done, Path(scratch))
            done += 1
    print(f"{done} rounds from seed {seed}")
