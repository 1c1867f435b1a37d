"""`wordtide related WORD` without typer, which takes longer to load than the answer to find."""

from wordtide.cli.output import Format, print_answer

_OPTIONS = {
    "--warehouse": "warehouse",
    "--format": "format",
    "--k": "k",
    "-k": "k",
    "--measure": "measure",
    "-m": "measure",
}


def run_plain_related(arguments: list[str]) -> bool:
    """Answer if the arguments are a word and the commonest options. Anything else is typer's."""
    if arguments[:1] != ["related"]:
        return False
    given: dict[str, str] = {}
    rest = iter(arguments[1:])
    for argument in rest:
        name, value = (
            (_OPTIONS[argument], next(rest, "")) if argument in _OPTIONS else ("word", argument)
        )
        if not value or value.startswith("-") or name in given:
            return False
        given[name] = value
    k, format = given.get("k", "10"), given.get("format", "table")
    if "word" not in given or not k.isdecimal() or format not in Format.__members__:
        return False

    from wordtide.era import Era
    from wordtide.queries.published import Published
    from wordtide.queries.related import related

    build = Published(given.get("warehouse"))
    print_answer(
        related(build, given["word"], int(k), given.get("measure"), False, False, None, Era()),
        Format(format),
    )
    return True
