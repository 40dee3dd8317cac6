"""A name that is redacted by retyping it does not stay readable unnoticed."""

import pytest

from workbench.annotation.correcting import Correction
from workbench.annotation.retyping import account_of_retyping
from workbench.project.entry import Entry, Split, Status
from workbench.treebank import edits
from workbench.treebank.io import conllu

POST = """# text = Saschas Hund
# text_en = Sasha's dog
# checked with Saschas brother
1\tSaschas\tSascha\tPROPN\t_\t_\t2\tnmod\t_\tTranslit=zashas|Gloss=Sasha.GEN|Lang=de
2\tHund\tHund\tNOUN\t_\t_\t0\troot\t_\tGloss=dog

"""


def retype(project, form, status=Status.ACCEPTED):
    """The stored entry after its first word was retyped, and what the user is told."""
    (before,) = conllu.loads(POST)
    (id,) = project.commit("Add", added=[(None, Entry(0, before, Split.TRAIN, status))]).added
    work = Correction(project, id)
    work.edit("Retype", edits.set_field(work.sentence, 1, "FORM", form))
    return project.entry(id), " ".join(account_of_retyping(before, work.sentence))


@pytest.mark.parametrize("status", [Status.ACCEPTED, Status.IN_PROGRESS])
def test_another_word_keeps_neither_the_lemma_nor_the_renderings_of_the_old(project, status):
    entry, said = retype(project, "NAME", status)
    name, dog = entry.sentence.words
    assert (name.lemma, name.misc, dog.misc) == ("NAME", "Lang=de", "Gloss=dog")
    assert entry.status == Status.IN_PROGRESS
    assert ": Translit, Gloss." in said
    assert said.endswith("may still be read in: # text_en, a comment.")
    project.undo()
    assert conllu.dump(project.entry(entry.id).sentence) == POST


def test_a_corrected_spelling_keeps_them_and_says_so(project):
    entry, said = retype(project, "Sashas")
    name = entry.sentence.words[0]
    assert name.lemma == "Sascha"
    assert name.misc == "Translit=zashas|Gloss=Sasha.GEN|Lang=de|TranslitToRedo=zashas"
    assert entry.status == Status.ACCEPTED
    assert "may still be read in: Translit, Gloss, # text_en" in said
