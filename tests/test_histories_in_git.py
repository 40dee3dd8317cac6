"""Random histories of a git repository, with two colleagues and a careless user.

Every word has a form of its own, by which an oracle that shares none of the product's rules
follows it. After every step: each tree that she accepted is in the project or its bin, no cell has
a value that nobody gave to that word, and nothing unaccepted is gold. `HISTORIES=100` plays that
many seeds.
"""

import os
import random
from collections import defaultdict
from contextlib import suppress
from dataclasses import replace

import pytest

from tests.project.exchange.sync.users import User, needs_git
from workbench.errors import FileFaults, WorkbenchError
from workbench.project import bin
from workbench.project.entry import Entry, Filter, Split, Status
from workbench.project.exchange.sync.conflicts import conflicts
from workbench.project.exchange.sync.settling import Keep, settle_all
from workbench.project.project import Project
from workbench.treebank import edits, provenance
from workbench.treebank.io import conllu
from workbench.treebank.sentence import Sentence, Word

TRAIN, POOL = "xx_y-ud-train.conllu", "pool.conllu"
STEPS = (
    "correct correct correct correct accept_new accept_pooled save save save commit commit "
    "branch switch switch stash stash pop checkout by_hand by_hand by_hand by_workbench "
    "by_workbench merge merge merge merge rename copy truncate answer answer put_back"
)


def cells(sentence):
    """Each word's form, with its cells. A head is named by its form."""
    for word in sentence.words:
        head = sentence.words[word.head - 1].form if word.head else word.head
        yield (
            word.form,
            {"lemma": word.lemma, "misc": word.misc, "deprel": word.deprel, "head": head},
        )


def tree_of(sentence):
    return [(form, sorted(values.items(), key=str)) for form, values in cells(sentence)]


class Repository:
    def __init__(self, seed, folder):
        self.random, self.count = random.Random(seed), 0
        self.ana, self.ben, self.cem = (self.person(folder, n) for n in ("ana", "ben", "cem"))
        #: For each form and column, the values that somebody gave.
        self.given = defaultdict(set)
        #: The forms from which each was split or joined.
        self.wholes = defaultdict(set)
        #: By id, her last accepted version of each sentence.
        self.accepted = {}
        #: The forms of the trees that nobody has accepted.
        self.unchecked = set()
        self.branches = ["main"]

    def person(self, folder, name):
        (folder / name).mkdir()
        return User(Project.create(folder / f"{name}.treebank"), folder / name)

    def fresh(self):
        return "".join(self.random.choices("abcdefghijklmnopqrstuvwxyz", k=8))

    def give(self, sentence, before=None):
        """Only what differs from the version before is newly given."""
        old = dict(cells(before)) if before else {}
        for form, values in cells(sentence):
            for column, value in values.items():
                if form not in old or old[form][column] != value:
                    self.given[form, column].add(value)
        return sentence

    def new_tree(self, name):
        words = [Word(self.fresh(), self.fresh(), "X", head=0, deprel="root")]
        for id in range(2, 9):
            head = self.random.randrange(1, id)
            words.append(Word(self.fresh(), self.fresh(), "X", head=head, deprel="dep"))
        sentence = Sentence(words, [f"# sent_id = {name}"])
        sentence.set_comment("text", sentence.spelled)
        return self.give(sentence)

    def edited(self, before):
        sentence, id = before.copy(), self.random.randint(2, max(len(before.words), 2))
        if len(sentence.words) < 4:
            return sentence
        kind = self.random.choice(["lemma", "gloss", "head", "head", "delete", "split", "join"])
        form = sentence.forms[id - 1]
        if kind == "lemma":
            sentence.words[id - 1].lemma = self.fresh()
        elif kind == "gloss":
            sentence = edits.set_field(sentence, id, "MISC", f"Gloss={self.fresh()}")
        elif kind == "head":
            sentence.words[id - 1].head = self.random.randrange(1, id)
        elif kind == "delete":
            sentence = edits.delete_word(sentence, id)
        elif kind == "split" and len(form) == 8:
            sentence = edits.split_word(sentence, id, [form[:4], form[4:]])
        elif kind == "join":
            sentence = edits.merge_words(sentence, id - 1)
        for new in set(sentence.forms) - set(before.forms):
            for old in set(before.forms) - set(sentence.forms):
                self.wholes[new] |= {old, *self.wholes[old]}
        provenance.vouch(sentence)
        return self.give(sentence, before) if sentence.is_tree else before

    def check(self):
        entries = list(self.ana.project.entries())
        kept = [tree_of(e.sentence) for e in entries if e.status == Status.ACCEPTED]
        kept += [tree_of(item.entry.sentence) for item in bin.contents(self.ana.project)]
        for tree in self.accepted.values():
            assert tree in kept, "a tree that she accepted is lost"
        for entry in entries:
            for form, values in cells(entry.sentence):
                for column, value in values.items():
                    assert self.was_given(form, column, value), (
                        f"nobody gave {form} {column}={value}"
                    )
            if entry.status == Status.ACCEPTED:
                assert not self.unchecked & set(entry.sentence.forms), "nobody accepted this gold"

    def was_given(self, form, column, value):
        given = self.given[form, column]
        if column == "misc":
            return set(value.split("|")) <= {"_", *(i for each in given for i in each.split("|"))}
        return value in given or (column == "head" and bool(self.wholes[value] & given))

    def begin(self):
        ana = self.ana
        ana.write(conllu.dumps([self.new_tree(n) for n in range(1, 7)]), TRAIN)
        pool = [self.new_tree(f"post-{n}") for n in range(4)]
        self.unchecked = {form for tree in pool for form in tree.forms}
        ana.write(conllu.dumps(pool), POOL)
        ana.git("init", "-q", "-b", "main")
        self.commit()
        for colleague in (self.ben, self.cem):
            colleague.git("clone", "-q", ana.folder, ".")
        ana.sync()

    def look(self, write=False):
        """As the window does after any change. She goes on without sentences that have faults."""
        self.ana.sync(write=write, skip_faults=True)

    def store(self, entry):
        change = self.ana.project.commit("Edit", [entry])
        self.accepted[change.ids[0]] = tree_of(entry.sentence)
        self.unchecked -= set(entry.sentence.forms)

    def correct(self):
        if gold := list(self.ana.project.entries(Filter(status=Status.ACCEPTED))):
            entry = self.random.choice(gold)
            self.store(replace(entry, sentence=self.edited(entry.sentence)))

    def accept_new(self):
        # Everybody numbers on from the same last sentence, so ids are used again.
        entry = Entry(0, self.new_tree(self.random.randint(7, 9)), Split.POOL, Status.AUTOMATIC)
        (entry.id,) = self.ana.project.commit("Add", added=[(None, entry)]).added
        provenance.vouch(entry.sentence)
        self.store(replace(entry, status=Status.ACCEPTED))

    def accept_pooled(self):
        for entry in list(self.ana.project.entries(Filter(Split.POOL)))[:1]:
            if entry.sentence.is_tree:
                provenance.vouch(entry.sentence)
                self.store(replace(entry, status=Status.ACCEPTED))

    def save(self):
        self.look(write=True)

    def commit(self):
        self.ana.git("add", "-A")
        self.ana.git("commit", "-qm", "Work", check=False)

    def branch(self):
        self.branches.append(f"branch{len(self.branches)}")
        self.ana.git("branch", self.branches[-1], check=False)
        self.switch()

    def switch(self):
        self.ana.git("checkout", "-qf", self.random.choice(self.branches), check=False)

    def stash(self):
        self.save()
        self.ana.git("stash", "-qu", check=False)

    def pop(self):
        self.ana.git("stash", "pop", "-q", check=False)

    def checkout(self):
        self.ana.git("checkout", "-q", ".", check=False)

    def catch_up(self, colleague):
        colleague.git("fetch", "-q", self.ana.folder, "HEAD")
        colleague.git("reset", "-q", "--hard", "FETCH_HEAD")

    def by_hand(self):
        """Ben works in a text editor."""
        self.catch_up(self.ben)
        for path in sorted(self.ben.folder.glob("*train.conllu")):
            with suppress(FileFaults):
                trees = conllu.read(path)
                if all(each.is_tree for each in trees):
                    trees = [self.edited(t) if self.random.random() < 0.6 else t for t in trees]
                    conllu.write(path, [*trees[self.random.randint(0, 1) :], self.new_tree(7)])
        self.ben.git("commit", "-qam", "Ben's work", check=False)

    def by_workbench(self):
        """Cem has a project of his own, and always takes what the repository says."""
        cem = self.cem
        self.catch_up(cem)
        with suppress(WorkbenchError):
            cem.sync(write=False)
            self.settle(cem, lambda conflict: Keep.THEIRS)
            for entry in cem.project.entries(Filter(status=Status.ACCEPTED)):
                # A project that begins after the pool was renamed takes it for gold.
                if self.random.random() < 0.5 and not self.unchecked & set(entry.sentence.forms):
                    cem.project.commit(
                        "Edit", [replace(entry, sentence=self.edited(entry.sentence))]
                    )
            cem.sync()
        cem.git("commit", "-qam", "Cem's work", check=False)

    def merge(self):
        """She works on a little while a colleague does, and pulls."""
        colleague, work = self.random.choice(
            [(self.ben, self.by_hand), (self.cem, self.by_workbench)]
        )
        work()
        for _ in range(3):
            self.correct()
        self.save()
        self.commit()
        how = self.random.choice(["--no-rebase", "--no-rebase", "--rebase"])
        self.ana.git("pull", "-q", "--no-edit", how, colleague.folder, "HEAD", check=False)
        self.look()
        self.check()
        self.answer()
        self.save()
        self.commit()
        self.ana.git("-c", "core.editor=true", "rebase", "--skip", check=False)

    def any_file(self):
        return self.random.choice(sorted(self.ana.folder.glob("*.conllu")) or [None])

    def rename(self):
        names = ["unchecked.conllu", POOL, "more-train.conllu", "xx_y-ud-test.conllu"]
        target = self.ana.folder / self.random.choice(names)
        if (path := self.any_file()) and not target.exists():
            path.rename(target)

    def copy(self):
        if path := self.any_file():
            copy = path.with_stem(f"{path.stem} (conflicted copy)")
            copy.write_bytes(path.read_bytes())

    def truncate(self):
        if path := self.any_file():
            data = path.read_bytes()
            path.write_bytes(data[: self.random.randint(0, len(data))])

    def settle(self, user, choose):
        for conflict in conflicts(user.project):
            theirs = conflict.their_sentence
            # Nobody says of a tree that it was checked when it was not.
            is_unchecked = theirs and self.unchecked & set(theirs.forms)
            with suppress(WorkbenchError):
                settle_all(
                    user.project, [conflict], Keep.MINE if is_unchecked else choose(conflict)
                )

    def answer(self):
        self.settle(self.ana, lambda conflict: self.random.choice(list(Keep)))

    def put_back(self):
        if items := bin.contents(self.ana.project):
            bin.restore(self.ana.project, [self.random.choice(items)])


@needs_git
@pytest.mark.parametrize("seed", range(int(os.environ.get("HISTORIES", 5))))
def test_no_lost_tree_no_invented_cell_and_no_false_gold(seed, tmp_path):
    repository = Repository(seed, tmp_path)
    try:
        repository.begin()
        for step in repository.random.sample(STEPS.split(), len(STEPS.split())):
            print(step)
            getattr(repository, step)()
            repository.look()
            repository.check()
    finally:
        for person in (repository.ana, repository.ben, repository.cem):
            person.project.close()
    assert repository.accepted
