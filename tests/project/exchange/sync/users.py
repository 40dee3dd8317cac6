"""A user with a project and a folder, and the small trees that she works on."""

import random
import shutil
import subprocess

import pytest

from workbench.project.entry import Entry, Filter, Split, Status
from workbench.project.exchange.sync.conflicts import conflicts
from workbench.project.exchange.sync.settling import Keep, settle_all
from workbench.project.exchange.sync.syncing import sync
from workbench.treebank import provenance
from workbench.treebank.io import conllu

TRAIN, DEV = "en_x-ud-train.conllu", "en_x-ud-dev.conllu"
needs_git = pytest.mark.skipif(not shutil.which("git"), reason="git is not installed")


def tree(name, word=None):
    word = word or random.Random(name).randbytes(5).hex()
    return (
        f"# sent_id = {name}\n# text = we saw {word} {word[::-1]}\n"
        "1\twe\twe\tPRON\t_\t_\t2\tnsubj\t_\t_\n"
        "2\tsaw\tsee\tVERB\t_\t_\t0\troot\t_\t_\n"
        f"3\t{word}\tthing\tNOUN\t_\t_\t2\tobj\t_\t_\n"
        f"4\t{word[::-1]}\tthere\tADV\t_\t_\t2\tadvmod\t_\t_\n\n"
    )


def trees(*names):
    return "".join(map(tree, names))


class User:
    def __init__(self, project, folder):
        self.project, self.folder = project, folder

    def sync(self, **options):
        return sync(self.project, self.folder, **options)

    def entry(self, name):
        (found,) = [e for e in self.project.entries() if e.sentence.comment("sent_id") == name]
        return found

    def word(self, name, id):
        return self.entry(name).sentence.words[id - 1]

    def names(self, split=None):
        return [e.sentence.comment("sent_id") for e in self.project.entries(Filter(split))]

    def edit(self, name, id=1, status=None, split=None, **cells):
        entry = self.entry(name)
        for field, value in cells.items():
            setattr(entry.sentence.words[id - 1], field, value)
        entry.status, entry.split = status or entry.status, split or entry.split
        self.project.commit("Edit", [entry])

    def add(self, text, split=Split.POOL, status=Status.AUTOMATIC):
        entry = Entry(0, conllu.loads(text)[0], split, status)
        self.project.commit("Add", added=[(None, entry)])

    def read(self, file=TRAIN):
        return (self.folder / file).read_bytes().decode()

    def write(self, text, file=TRAIN):
        (self.folder / file).write_bytes(text.encode())

    def outside(self, name, old, new):
        text = self.read()
        start = text.index(f"= {name}")
        self.write(text[:start] + text[start:].replace(old, new, 1))

    def git(self, *arguments, check=True):
        who = ["-c", "user.name=A", "-c", "user.email=a@example.org", "-c", "core.autocrlf=false"]
        command = ["git", *who, *map(str, arguments)]
        return subprocess.run(command, cwd=self.folder, check=check, capture_output=True)

    def save_and_commit(self):
        assert not self.sync().conflicts
        self.git("commit", "-qam", "Edit", check=False)

    def clashes(self):
        found = conflicts(self.project)
        return [(c.name, k.row, k.column) for c in found for k in c.outcome(self.project)[1]]

    def waiting(self):
        """Sync, and say why each sentence waits."""
        return {conflict.name: conflict.reason for conflict in self.sync().conflicts}

    def keep(self, side):
        settle_all(self.project, conflicts(self.project), Keep(side))

    def change(self, name, edit):
        """Edit the words of a sentence, and accept the result."""
        entry = self.entry(name)
        entry.sentence, entry.status = edit(entry.sentence), Status.ACCEPTED
        provenance.vouch(entry.sentence)
        self.project.commit("Edit", [entry])

    def accept(self, name):
        self.change(name, lambda sentence: sentence)

    def gold(self):
        entries = self.project.entries(Filter(status=Status.ACCEPTED))
        return [entry.sentence.comment("sent_id") for entry in entries]

    def assert_in_step(self):
        before = {path: path.read_bytes() for path in self.folder.glob("*.conllu")}
        assert self.sync().summary == "The project and the folder are in step."
        assert before == {path: path.read_bytes() for path in self.folder.glob("*.conllu")}
