"""Where the `wordtide` command starts, and how failures reach the user."""

import gc
import io
import os
import signal
import sys
from typing import NoReturn

from wordtide.errors import UsageError, WordtideError, explain
from wordtide.system.limits import reserve_little
from wordtide.system.temporary import remove_all
from wordtide.text import is_text, printable


def _interrupted(number: int, frame: object) -> NoReturn:
    # Every write is atomic, so there is nothing to unwind, and no need to wait for running tasks.
    cursor_on = "\x1b[?25h" if sys.stderr.isatty() else ""
    message = "Interrupted. Finished work is kept; run the command again to go on."
    os.write(2, f"{cursor_on}\n{message}\n".encode())
    remove_all()
    os._exit(128 + number)


def main() -> None:
    signal.signal(signal.SIGINT, _interrupted)
    signal.signal(signal.SIGTERM, _interrupted)
    # Importing the libraries makes many objects and little garbage; sweeping them is a tenth of it.
    gc.set_threshold(1_000_000)
    reserve_little()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        for argument in sys.argv[1:]:
            if not is_text(argument) and not os.path.lexists(argument):
                raise UsageError(f"The argument {argument} is not UTF-8 text.")
        from wordtide.cli.app import app  # after the settings above, which imports depend on

        app(prog_name="wordtide")
        sys.stdout.flush()
    except BrokenPipeError:  # as in `wordtide related gold | head -1`
        remove_all()
        os._exit(1)
    except Exception as error:
        message = str(error) if isinstance(error, WordtideError) else explain(error)
        if message is None:
            raise
        print(*map(printable, f"Error: {message}".splitlines()), sep="\n", file=sys.stderr)
        sys.exit(2 if isinstance(error, UsageError) else 1)
    finally:
        gc.freeze()  # spares the last sweep too
