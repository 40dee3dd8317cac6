"""How long a search takes, in memory and in a large project."""

import tempfile
from pathlib import Path

from benchmarks.common import repeated, report, seconds
from workbench.progress import Progress
from workbench.project.entry import EVERYTHING, Entry, Split, Status
from workbench.project.project import Project
from workbench.project.searching import search_project
from workbench.treebank.search.query import compile_query, search

QUERIES = {
    "two nodes": "pattern { V [upos=VERB]; V -[nsubj]-> S }",
    "features, without": "pattern { N [upos=NOUN, Number=Sing] } without { N -[case]-> C }",
    "regular expression": "pattern { W [form=/.*(ing|یں)/]; H -> W }",
    "plain word": "house",
}


def time_in_memory(suite: str) -> None:
    sentences = list(repeated(suite, 127_000))
    query = compile_query(QUERIES["two nodes"])
    taken = seconds(lambda: list(search(query, sentences, (), Progress())), 3)
    report(f"{suite}, 127,000 words in memory: two nodes", taken, "s", "< 0.3")


def time_project(suite: str, words: int, target: str, names: list[str]) -> None:
    with tempfile.TemporaryDirectory() as folder, Project.create(Path(folder) / "p") as project:
        sentences = repeated(suite, words)
        project.extend("Import", (Entry(0, s, Split.POOL, Status.AUTOMATIC) for s in sentences))
        for name in names:
            taken = seconds(
                lambda text=QUERIES[name]: search_project(
                    project, compile_query(text), wanted=EVERYTHING, keys=(), progress=Progress()
                ),
                3,
            )
            report(f"{suite}, {words:,} words in a project: {name}", taken, "s", target)


if __name__ == "__main__":
    for suite in ("ur_udtb", "en_tweebank"):
        time_in_memory(suite)
        time_project(suite, 127_000, "< 0.3", ["two nodes"])
        time_project(suite, 1_500_000, "< 3", list(QUERIES))
