import pytest

from workbench.models.tokenizer.rules import tokenize
from workbench.treebank.anonymise import anonymise
from workbench.treebank.io import conllu
from workbench.treebank.sentence import EmptyNode, MultiwordToken, Sentence, Word


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("RT @sana_k: see https://t.co/Ab1.", "RT @USER: see URL."),
        ("(www.sana.pk/a?b=1) or sana@mail.org", "(URL) or EMAIL"),
        ("@sanaکیا حال ہے؟ pic.twitter.com/xY", "@USERکیا حال ہے؟ URL"),
        ("@ثنا HTTP://SANA.COM/ثنا", "@USER URL"),
        ("@sana's cat.Then @sana.Then", "@USER's cat.Then @USER.Then"),
        ("meet @ 5, e.g. at 3.30 #fun", "meet @ 5, e.g. at 3.30 #fun"),
    ],
)
def test_names_and_addresses_are_replaced_and_the_text_follows(text, expected):
    hidden = anonymise(tokenize(text))
    assert hidden.text == hidden.spelled == expected
    assert anonymise(hidden) == hidden


def test_nothing_of_a_name_is_left_in_any_column_or_comment():
    glued = "SpaceAfter=No"
    sentence = Sentence(
        [
            Word("@Sana", lemma="sana", misc="Translit=sana|SpaceAfter=No"),
            Word(",", misc="CorrectForm=@sana|Speaker=sana"),
            Word("@", misc=glued), Word("sana", lemma="sana"),
            Word("http", misc=glued), Word("://", misc=glued), Word("sana.example/x"),
            Word("sana"), Word("'s"),
        ],
        ["# user_name = sana", "# text_en = hi @sana", "#http://sana.org", "# sent_id = 7"],
        [MultiwordToken(8, 9, Word("@sana's"))],
    )  # fmt: skip
    sentence.set_comment("text", sentence.spelled)
    before = conllu.dump(sentence)
    hidden = anonymise(sentence)
    assert "sana" not in conllu.dump(hidden).lower()
    assert hidden.text == hidden.spelled
    assert (hidden.comment("sent_id"), hidden.words[8].form) == ("7", "'s")
    assert conllu.dump(sentence) == before


@pytest.mark.parametrize(
    "sentence",
    [
        Sentence([Word("she", lemma="@sana")]),
        Sentence([Word("she", extra=("@sana",))]),
        Sentence([Word("left")], empty_nodes=[EmptyNode(0, 1, Word("@sana"))]),
    ],
    ids=["lemma", "extra column", "empty node"],
)
def test_a_name_that_the_text_does_not_show_is_hidden_too(sentence):
    hidden = repr(anonymise(sentence))
    assert "sana" in repr(sentence) and "sana" not in hidden and "@USER" in hidden
