"""Small dumps that ship with wordtide, so that a first run needs no download."""

from pathlib import Path

SAMPLE_DIR = Path(__file__).parent / "data"
SAMPLE_NOTE = (
    "The sample holds word counts from the US State of the Union addresses since 1790; its daily "
    "files count slices of the same text as a stand-in, and are not Wikipedia traffic."
)
