from wordtide.inputs.layout import Layout
from wordtide.inputs.vocabulary import read_list


def read_vocabulary(path, language, layout=Layout()):
    """The terms of a list, less its rows that have none."""
    return [term for term in read_list(path, language, layout)[0] if term.word]
