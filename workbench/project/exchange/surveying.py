"""An import learns from its file how the language is written, and says what it has learnt."""

from itertools import islice
from sqlite3 import Connection

from workbench.project import knowledge
from workbench.project.entry import Entry, Split, Status
from workbench.project.exchange.source import InputFile
from workbench.project.project import Project
from workbench.treebank.knowledge.facts import Knowledge
from workbench.treebank.knowledge.survey import SAMPLE, survey_text, survey_trees
from workbench.treebank.knowledge.writing import WritingSetting, superseded, writing_of
from workbench.treebank.knowledge.writing_words import statement_of
from workbench.treebank.sentence import Sentence


class Surveyor:
    """It reads the opening of a raw text, or the first trees that go to train."""

    def __init__(self, project: Project) -> None:
        self._before = project.knowledge.current()
        self._found: list[WritingSetting] = []
        self._trees: list[Sentence] = []

    def read_text(self, source: InputFile) -> None:
        # The faults are reported when the file is read for its sentences.
        texts = [post.text for post in islice(source.texts(faults=[]), SAMPLE)]
        self._found = survey_text(texts, writing_of(self._before))

    @property
    def knowledge(self) -> Knowledge:
        """This is the project's knowledge, with what the text has shown."""
        return self._before.with_facts(setting.as_fact() for setting in self._found)

    def notice(self, entry: Entry) -> None:
        is_gold = entry.split == Split.TRAIN and entry.status == Status.ACCEPTED
        if is_gold and len(self._trees) < SAMPLE:
            self._trees.append(entry.sentence)

    def record(self, db: Connection, step: int) -> None:
        """State what was found in the import's own step, so that undoing it takes that back."""
        self._found += survey_trees(self._trees, writing_of(self._before))
        stated = [setting.as_fact() for setting in self._found]
        knowledge.record(db, step, stated, superseded(self._before, self._found))

    @property
    def notes(self) -> list[str]:
        if not self._found:
            return []
        statements = "; ".join(map(statement_of, self._found))
        return [f"Seen in this file: {statements}. You can correct that in Language ▸ Writing."]
