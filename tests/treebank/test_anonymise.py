import csv
import random
import re

import pytest

from workbench.models.tokenizer.rules import tokenize
from workbench.treebank.anonymise import Anonymiser, anonymise, has_stand_ins, with_stand_ins_of
from workbench.treebank.io import conllu
from workbench.treebank.leftovers import PrivacyReview
from workbench.treebank.repeats import is_repeat, keys
from workbench.treebank.sentence import EmptyNode, MultiwordToken, Sentence, Word


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("RT @sana_k: see https://t.co/Ab1.", "RT @USER1: see URL."),
        ("(www.sana.pk/a?b=1) or sana@mail.org", "(URL) or EMAIL"),
        ("@sanaکیا حال ہے؟ pic.twitter.com/xY", "@USER1کیا حال ہے؟ URL"),
        ("@ثنا HTTP://SANA.COM/ثنا", "@USER1 URL"),
        ("@sana's cat.Then @sana.Then", "@USER1's cat.Then @USER1.Then"),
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
            Word("@", misc=glued),
            Word("sana", lemma="sana"),
            Word("http", misc=glued),
            Word("://", misc=glued),
            Word("sana.example/x"),
            Word("sana"),
            Word("'s"),
        ],
        ["# user_name = sana", "# text_en = hi @sana", "#http://sana.org", "# sent_id = 7"],
        [MultiwordToken(8, 9, Word("@sana's"))],
    )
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


@pytest.mark.parametrize(
    "number",
    [
        *("+92 300 1234567", "0300-1234567", "03001234567", "۰۳۰۰۱۲۳۴۵۶۷", "(555) 123-4567"),
        *("555.123.4567", "+33 6 12 34 56 78", "06.12.34.56.78", "98765 43210", "923001234567"),
        *("92 300 1234567", "333 1234567", "0300–1234567", "0300_1234567", "0300.1234567"),
        *("0300-1234567/0321-7654321", "03001234567,03217654321", "923001234567,923217654321"),
        *("cell03001234560", "نمبر۰۳۰۰۱۲۳۴۵۶۷ہے", "0300 - 1234567", "713/853-5025"),
        *("35202-1234567-1", "3520212345671", "4111 2222 3333 4444", "123-45-6789"),
        *("PK36SCBL0000001123456702", "PK36 SCBL 0000 0011 2345 6702", "sana92@gmail,com"),
    ],
)
def test_a_phone_number_is_replaced_and_the_post_is_still_a_repeat(number):
    post = tokenize(f"call {number} before 5")
    hidden = anonymise(post)
    assert [c for c in hidden.text if c.isdigit()] == ["5"] and hidden.text == hidden.spelled
    assert is_repeat(hidden, keys(post)) and is_repeat(post, keys(hidden))


@pytest.mark.parametrize(
    "text",
    [
        *("01-02-2020 10:30", "2019-2020", "1,000,000,000", "5000000000", "0.123456789012"),
        *("3.03001234567", "1 234 567", "2017 2018 2019 2020", "01.02.2020", "12 5000000"),
    ],
)
def test_other_numbers_stay(text):
    post = tokenize(f"it was {text}")
    post.comments += ["# sent_id = 0123456789", "# tweet_id = 1234567890"]
    assert anonymise(post) == post


@pytest.mark.parametrize("name", ["demo_user9", "sanakhan"])
def test_a_name_is_replaced_where_it_recurs_without_its_at(name):
    post = tokenize(f"@{name} thanks again {name.upper()}")
    post.comments += [f"# {key} = {name}_12" for key in ("newdoc id", "sent_id", "user.name")]
    post.comments += [f"# user: {name}", f"# text_en = {name} hi", f"# seen by {name}"]
    hidden = anonymise(post)
    assert name not in conllu.dump(hidden).lower() and hidden.text == hidden.spelled
    assert is_repeat(hidden, keys(post)) and is_repeat(post, keys(hidden))


def test_names_are_known_across_a_corpus_where_ids_stay_apart_and_words_stay():
    posts = [tokenize(text) for text in ("ask sana_k for news", "hi", "@sana_k @news")]
    posts[0].set_comment("sent_id", "sana_k-1")
    posts[1].set_comment("sent_id", "news-1")
    first, second, _ = map(Anonymiser(posts), posts)
    assert first.text == "ask USER1 for news" and is_repeat(first, keys(posts[0]))
    assert (first.comment("sent_id"), second.comment("sent_id")) == ("USER1-1", "USER2-1")


def post_with_everything():
    post = tokenize("@sana_k call 0300 1234567 or see https://t.co/x now")
    post.words[0].lemma, post.words[0].misc = "sana_k", "Gloss=Sana"
    post.words[1].misc = "Speaker=Ali"
    post.comments += ["# sent_id = sana_k12", "# post_id = 15", "# author = sana_k"]
    post.comments += ["# text_en = ring @sana_k today", "# seen at www.sana.pk"]
    return post


def test_a_sentence_is_hidden_as_its_anonymised_version_is():
    post = post_with_everything()
    hidden = anonymise(post)
    assert has_stand_ins(hidden) and not has_stand_ins(post) and anonymise(hidden) == hidden
    assert with_stand_ins_of(post, hidden) == hidden
    assert with_stand_ins_of(post, post) is None and with_stand_ins_of(hidden, hidden) is None
    (plain,) = conllu.loads(re.sub(r"USER\d(?!-)", "USER", conllu.dump(hidden)))
    assert conllu.dump(with_stand_ins_of(post, plain)) == conllu.dump(plain)


def test_edits_beside_the_stand_ins_are_not_taken_for_hiding():
    post = post_with_everything()
    hidden, edited = anonymise(post), anonymise(post)
    del edited.words[-1], edited.words[4]
    edited.words[0].upos, edited.words[1].lemma = "PROPN", "phone"
    edited.set_comment("text", edited.spelled)
    edited.set_comment("text_en", "phone @USER1 tomorrow")
    assert with_stand_ins_of(post, edited) == hidden


def test_each_person_has_one_stand_in_as_speaker_author_or_handle():
    turns = [tokenize(text) for text in ("hello", "mhm", "thanks @ben", "ok")]
    for turn, key, name in zip(
        turns,
        ["speaker_id", "speaker_id", "author", "speaker"],
        ["Ana", "Ben", "ana", "B"],
        strict=True,
    ):
        turn.set_comment(key, name)
    first, second, third, fourth = map(Anonymiser(turns), turns)
    assert (first.comment("speaker_id"), second.comment("speaker_id")) == ("USER1", "USER2")
    assert (third.comment("author"), third.text) == ("USER1", "thanks @USER2")
    assert fourth.comment("speaker") == "USER3"


@pytest.mark.parametrize(
    ("key", "link", "expected"),
    [
        ("sound_url", "https://archive.org/wav/story_2.WAV", "https://archive.org/wav/story_2.WAV"),
        ("sound_url", "https://archive.org/wav/Ana_2.wav", "https://archive.org/wav/USER1_2.wav"),
        ("audio", "https://hdl.handle.net/1839/00-1", "https://hdl.handle.net/1839/00-1"),
        ("sound_url", "https://sounds.com/someone/talk", "URL2"),
        ("sound_url", "https://me:secret@archive.org/talk.wav", "URL2"),
        ("url", "https://twitter.com/someone/1.mp4", "URL2"),
    ],
)
def test_links_to_recordings_stay_usable_and_other_links_stay_distinct(key, link, expected):
    turn = tokenize("hello")
    turn.comments += ["# speaker = Ana", f"# {key} = {link}"]
    hidden = anonymise(turn)
    assert hidden.comment(key) == expected and anonymise(hidden) == hidden


def test_what_only_looks_private_is_listed():
    post = tokenize("Sana wrote on 2020-01-02: 1,250,000 at sana-khan.it or @ sanak, ref 8529126")
    post.comments += ["# author = Sana Khan", "# location = Lahore", "# tweet_id = 15"]
    review = PrivacyReview(Anonymiser([post]))
    review.hide(post)
    assert {each.text for each in review.left} == {
        *("Sana", "sana-khan.it", "@ sanak", "8529126", "location = Lahore", "tweet_id = …")
    }


def test_no_number_of_the_known_forms_is_left(shared):
    with (shared / "faults/private_forms.csv").open(encoding="utf-8") as file:
        posts = [tokenize(row["text"]) for row in csv.DictReader(file)]
    review = PrivacyReview(Anonymiser(posts))
    assert not [text for post in posts if re.search(r"\d\d", text := review.hide(post).text)]
    assert {"sana.co", "sana-khan.it"} <= {each.text for each in review.left}


def test_random_posts_are_hidden_once_and_stay_repeats():
    pieces = "@sana_k @Bilal sana_k https://t.co/a1 a@b.org 03001234567 35202-1234567-1 کیا ok , ۔"
    chance = random.Random(5)
    for _ in range(300):
        post = tokenize(" ".join(["well", *chance.choices(pieces.split(), k=5), "then"]))
        hide = Anonymiser([tokenize("@sana_k"), post])
        hidden = hide(post)
        assert not re.search(r"(?i)sana|bilal|1234567|t\.co|b\.org", conllu.dump(hidden))
        assert hide(hidden) == hidden and is_repeat(hidden, keys(post)), post.text
        assert (with_stand_ins_of(post, hidden) or post) == hidden, post.text


def test_a_time_that_followed_an_at_is_nobody_elsewhere():
    posts = [tokenize("see you @7pm"), tokenize("it ends by 7pm")]
    assert Anonymiser(posts)(posts[1]) == posts[1]


def test_a_time_that_is_cut_into_words_is_no_name():
    rows = enumerate([("@", "SpaceAfter=No"), ("8", "SpaceAfter=No"), ("pm", "_")], 1)
    text = "".join(f"{id}\t{form}\t_\t_\t_\t_\t_\t_\t_\t{misc}\n" for id, (form, misc) in rows)
    assert anonymise(conllu.loads(text)[0]).spelled == "@8pm"
