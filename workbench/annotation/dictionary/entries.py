"""Listing, stating and removing the entries of a project's dictionary."""

from workbench.project.checking import project_rules
from workbench.project.project import Project
from workbench.treebank.knowledge.facts import DictionaryEntry, Knowledge
from workbench.treebank.knowledge.fields import UNIVERSAL_TAGS, checked_entry
from workbench.treebank.knowledge.writing import Writing, writing_of
from workbench.treebank.sentence import EMPTY
from workbench.treebank.text.direction import is_rtl, isolate


class EntryList:
    """The entries, newest first, ready to be filtered. Making one is work for a job."""

    def __init__(self, knowledge: Knowledge) -> None:
        self._writing: Writing = writing_of(knowledge)
        self.entries = list(knowledge.dictionary)[::-1]
        self._texts = [self._readable("\t".join(["", *entry, ""])) for entry in self.entries]

    def _readable(self, text: str) -> str:
        return self._writing.readings(text)[0]

    def matching(self, typed: str) -> list[DictionaryEntry]:
        """Return the entries that hold every typed word. Whole fields come before parts of one."""
        found = list(zip(self.entries, self._texts, strict=True))
        for wanted in map(self._readable, typed.split()):
            found = [(entry, text) for entry, text in found if wanted in text]
            whole = f"\t{wanted}\t"
            found.sort(key=lambda each: whole not in each[1])
        return [entry for entry, _ in found]


def allowed_tags(project: Project) -> list[str]:
    return list(dict.fromkeys([*project_rules(project).tags, *UNIVERSAL_TAGS]))


def state_entry(
    project: Project, typed: DictionaryEntry, replacing: DictionaryEntry | None = None
) -> DictionaryEntry:
    """Check what was typed and store it, as one step. Return the entry as it is stored."""
    own_tags = allowed_tags(project)
    if replacing:
        own_tags.append(replacing.upos)
    entry = checked_entry(*typed, own_tags=own_tags)
    if not replacing:
        project.commit("Add to the dictionary", stated=[entry])
    elif entry != replacing:
        project.commit("Change a dictionary entry", stated=[entry], withdrawn=[replacing])
    return entry


def remove_entry(project: Project, entry: DictionaryEntry) -> None:
    project.commit("Remove a dictionary entry", withdrawn=[entry])


def describe(entry: DictionaryEntry) -> str:
    """Say what an entry allows, as in "PRON Case=Acc of “he”"."""
    said = [entry.upos, "with no features" if entry.feats == EMPTY else entry.feats]
    if entry.form and entry.lemma not in ("", entry.form):
        said.append(f"of {quoted(entry.lemma)}")
    return " ".join(filter(None, said))


def quoted(text: str) -> str:
    return f"“{isolate(text) if is_rtl(text) else text}”"
