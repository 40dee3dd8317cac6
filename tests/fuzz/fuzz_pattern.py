"""Any pattern is refused with a message, or can be searched for."""

import threading

import atheris

from tests.fuzz.harness import fuzz
from workbench.errors import WorkbenchError
from workbench.progress import Cancelled, Progress
from workbench.treebank.sentence import Sentence, Word

with atheris.instrument_imports(include=["workbench"]):
    from workbench.treebank.search.query import compile_query, search

SEEDS = [
    "pattern { V [upos=A|B, Case<>N, !X, form=/[a-c]+(b|c){2}\\p{L}/] | [lemma=/a/i]; V -> * }",
    "pattern { e: A -[1=x, !2]-> B; f: C -[^a|b:c]-> D$; e >< f; e.label = f.label }",
    "pattern { A << B; A.form = B.form } without { A ->> C; delta(A, C) >= -2 } with { * -> A }",
    'global { is_not_projective; text = "a" } % note\npattern { meta.id <> b; A < B }',
    'pattern { X << e; e: A -[E:x|m@d]-> B; e.length > 1; !X.Case; X.textform = re"\\(a\\|b\\)" }',
    "a* b",
]
TREE = Sentence([Word("a", head=2, deprel="x"), Word("b", head=0), Word("c", head=3), Word("d")])


def target(data):
    try:
        query = compile_query(data.decode(errors="ignore"))
        progress = Progress()
        (timer := threading.Timer(2, progress.cancel)).start()
        try:
            for _, match in search(query, [TREE], (), progress):
                assert all(0 <= word <= len(TREE.words) for word in match.words)
        finally:
            timer.cancel()
    except (WorkbenchError, Cancelled):
        pass


if __name__ == "__main__":
    fuzz(target, SEEDS)
