"""The README and the manual, run against the bundled sample."""

import os
import re
import shlex
import subprocess
import sys
import tomllib
from pathlib import Path

import duckdb
import pytest
import typer
from pytest import approx

from tests.docs.reference import PAGE, reference
from tests.shared import ROOT
from wordtide import Wordtide, __version__
from wordtide.cli.app import app
from wordtide.settings import KEYS, parse_settings

# One worker builds the sample for all of these.
pytestmark = pytest.mark.xdist_group("sample")
PAGES = [ROOT / "README.md", ROOT / "warehouse" / "README.md", *sorted(ROOT.glob("docs/*.md"))]
BIN = Path(sys.executable).parent
COMMANDS = typer.main.get_command(app)


def blocks(language):
    return [
        pytest.param(text, id=f"{page.name}-{number}")
        for page in PAGES
        for number, text in enumerate(
            re.findall(rf"^```{language}\n(.*?)^```", page.read_text(encoding="utf-8"), re.M | re.S)
        )
    ]


def shell(command, folder, **variables):
    env = {**os.environ, "PATH": f"{BIN}:{os.environ['PATH']}", **variables}
    env.pop("WORDTIDE_WAREHOUSE", None)
    command = ["bash", "-c", command.replace(".venv/bin/", "")]
    return subprocess.run(command, cwd=folder, env=env, capture_output=True, text=True)


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("manual")
    done = shell("wordtide ingest && wordtide score", folder)
    assert done.returncode == 0 and done.stderr.count("not Wikipedia traffic") == 2, done.stderr
    return folder


@pytest.fixture(scope="module")
def sample(folder):
    return duckdb.connect(folder / "warehouse" / "wordtide.duckdb", read_only=True)


def cells(text):
    """Words, and numbers to within what another processor's rounding could change."""
    return [
        approx(float(cell), abs=0.02, rel=0.01) if re.fullmatch(r"-?\d+\.\d+", cell) else cell
        for cell in re.split(r"[\s,]+", text.strip())
    ]


@pytest.mark.parametrize("text", blocks("console"))
def test_commands_print_what_the_page_shows(folder, text):
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.M):
        done = shell(f"({command}) 2>&1", folder)
        assert done.returncode == 0, done.stdout
        assert [getattr(cell, "expected", cell) for cell in cells(done.stdout)] == cells(shown)


@pytest.mark.parametrize("text", blocks("sql"))
def test_queries_give_rows(folder, sample, text):
    staged = f"'{folder}/warehouse/sample/"
    assert sample.execute(text.replace("'warehouse/staged/", staged)).fetchall()


@pytest.mark.parametrize("text", blocks("python"))
def test_python_runs(folder, text):
    if "vectors.bin" in text:
        shell("wordtide export relatedness vectors.bin", folder)
    done = subprocess.run([sys.executable, "-c", text], cwd=folder, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


@pytest.mark.parametrize("text", blocks("toml"))
def test_settings_are_valid(text):
    assert parse_settings(tomllib.loads(text)) != parse_settings({})


def check_parses(line):
    """The command and its options exist. Nothing is run."""
    arguments, command = shlex.split(line.partition(" > ")[0], comments=True)[1:], COMMANDS
    while hasattr(command, "commands") and not arguments[0].startswith("-"):
        command = command.commands[arguments.pop(0)]
    if command is COMMANDS:
        assert arguments[0] in [name for option in command.params for name in option.opts]
    else:
        with command.make_context("wordtide", arguments) as context:
            assert context.args == []


def test_the_commands_that_are_only_shown_exist():
    lines = [line for block in blocks("sh") for line in block.values[0].splitlines()]
    parts = [part.strip() for line in lines for part in re.split(r"&&| \| ", line)]
    shown = [part for part in parts if part.startswith("wordtide ")]
    assert len(shown) > 30
    for line in shown:
        check_parses(line)


def every_command(group=COMMANDS):
    for command in group.commands.values():
        yield from every_command(command) if hasattr(command, "commands") else [command]


@pytest.mark.parametrize("command", list(every_command()), ids=lambda command: command.name)
def test_each_command_has_an_example_and_is_in_the_manual(command):
    examples = re.findall(r"^\s*(wordtide .*)", command.help.partition("Example")[2], re.M)
    assert examples
    for example in examples:
        check_parses(example.partition("&&")[0])
    assert all(parameter.help for parameter in command.params)
    manual = "".join(page.read_text(encoding="utf-8") for page in PAGES)
    assert re.search(rf"wordtide (download )?{command.name}\b", manual)


def test_version_and_completion_work(tmp_path):
    assert shell("wordtide --version", tmp_path).stdout == f"wordtide {__version__}\n"
    asking = {
        "_WORDTIDE_COMPLETE": "complete_bash",
        "COMP_WORDS": "wordtide rel",
        "COMP_CWORD": "1",
    }
    assert shell("wordtide", tmp_path, **asking).stdout.split() == ["related"]


@pytest.mark.parametrize(
    ("command", "status"),
    [
        ("related golld", 1),
        ("related gold -m nothing", 2),
        ("related gold -k 0", 2),
        ("related gold --warehouse nowhere", 1),
        ("sql 'delete from days'", 1),
        ("pairs absent.csv", 1),
        ("pair gold silver --years 1950", 2),
    ],
)
def test_an_expected_error_is_a_line_or_two(folder, command, status):
    done = shell(f"wordtide {command}", folder)
    assert (done.returncode, done.stdout) == (status, "")
    assert done.stderr.startswith("Error: ") and len(done.stderr.splitlines()) <= 2


def test_related_imports_no_library_that_a_stored_answer_can_do_without(folder):
    done = shell("PYTHONPROFILEIMPORTTIME=1 wordtide related -k 3 Navy --format json", folder)
    loaded = {line.split()[-1] for line in done.stderr.splitlines()}
    assert done.stdout.count("neighbour") == 3 and "duckdb" in loaded
    assert loaded.isdisjoint({"numpy", "polars", "pyarrow", "msgspec"})
    assert loaded.isdisjoint({"chardet", "clevercsv", "python_calamine", "xlsxwriter"})


@pytest.mark.parametrize(
    ("word", "expected"),
    [
        ("war", "peace"),
        ("gold", "silver"),
        ("navy", "army"),
        ("tariff", "duties"),
        ("energy", "solar"),
    ],
)
def test_the_samples_neighbours_make_sense(folder, word, expected):
    assert expected in Wordtide(folder / "warehouse").related(word)["neighbour"]


def test_the_sql_reference_is_current(sample):
    assert PAGE.read_text(encoding="utf-8") == reference(sample)


def test_every_setting_is_documented_and_the_template_is_valid():
    page = (ROOT / "docs" / "settings.md").read_text(encoding="utf-8")
    assert set(re.findall(r"^\| `(\w+\.\w+)`", page, re.M)) == KEYS.keys()
    template = (ROOT / "warehouse" / "settings.toml").read_text()
    assert parse_settings(tomllib.loads(template)) == parse_settings({})
    assert (
        parse_settings(
            tomllib.loads(re.sub(r"^# (?=\w+ =)", "", template, flags=re.M))
        ).resources.workers
        == 4
    )


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for target, anchor in re.findall(
        r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")
    ):
        path = page.parent / target if target else page
        assert path.exists(), target
        if anchor:
            headings = re.findall(r"^#+ (.*)", path.read_text(encoding="utf-8"), re.M)
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
