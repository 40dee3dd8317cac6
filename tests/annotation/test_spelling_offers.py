"""The entry that a corrected spelling becomes."""

import pytest

from workbench.annotation.spellings.entries import offered_spelling
from workbench.models.tokenizer.rules import tokenize
from workbench.treebank import edits
from workbench.treebank.knowledge.facts import Knowledge, Misspelling


@pytest.mark.parametrize(
    ("written", "typed", "form"),
    [("ﮐﺘﺎﭖ", "کتاب", "کتاپ"), ("ﮐﺮﺩﻭ", "کر دو", "کردو"), ("ﮐﺘﺎﺏ", "کتاب", "ﮐﺘﺎﺏ")],
)
def test_a_word_in_presentation_forms_gives_an_entry_in_ordinary_letters(written, typed, form):
    corrected = edits.mark_typo(tokenize(f"{written} ابھی"), 1, typed)
    entry = offered_spelling(corrected, 1, Knowledge()).entry
    assert entry == (form, typed)
    assert offered_spelling(corrected, 1, Knowledge().with_facts([entry])) is None


def test_an_entry_for_the_very_letters_is_the_one_to_replace():
    known = Knowledge().with_facts([Misspelling("ﮐﺘﺎﭖ", "کباب")])
    corrected = edits.mark_typo(tokenize("ﮐﺘﺎﭖ ابھی"), 1, "کتاب")
    assert offered_spelling(corrected, 1, known).entry == ("ﮐﺘﺎﭖ", "کتاب")
