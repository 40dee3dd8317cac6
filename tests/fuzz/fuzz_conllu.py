"""Any text is refused with a message, or reads, writes and is searched consistently."""

import atheris

from tests.fuzz.harness import fuzz
from workbench.errors import WorkbenchError
from workbench.treebank.search.table import ParsedTable
from workbench.treebank.search.text_table import TextTable
from workbench.treebank.sentence import COLUMNS

with atheris.instrument_imports():
    from workbench.treebank.io import conllu

REST = "\tw\t_\t_\t_\t_\t_\t_\t_\t_\n"
SEEDS = [
    "# text = a b\n1\ta\ta\tX\t_\tA=B\t2\tdep\t_\tC=D\n2\tb\tb\tX\t_\t_\t0\troot\t_\t_\n\n",
    f"0.1{REST}1-2{REST}1{REST}1.1{REST}2{REST}\n1{REST}",
    f"1{REST}\n# global.columns = FORM ID X:Y\nw\t1\t*\n\nv\t1\t*\n",
]


def target(data):
    try:
        sentences = conllu.loads(data.decode(errors="replace"))
    except WorkbenchError:
        return
    written = conllu.dumps(sentences)
    again = conllu.loads(written)
    assert [(s.forms, s.heads) for s in again] == [(s.forms, s.heads) for s in sentences]
    assert conllu.dumps(again) == written
    for sentence in sentences:
        quick = TextTable(conllu.dump(sentence, COLUMNS).encode())
        plain = ParsedTable([sentence])
        assert quick.edges == plain.edges
        assert all(quick.values(name) == plain.values(name) for name in ("textform", "A", "C"))


if __name__ == "__main__":
    fuzz(target, SEEDS)
