import random
import unicodedata

import numpy as np
import pytest

from workbench.errors import WorkbenchError
from workbench.models.encoder import cache, files
from workbench.models.encoder.vectors import Encoder
from workbench.models.kernels import segmenting
from workbench.models.recipe import Recipe
from workbench.models.storage import model_bytes, model_from_bytes
from workbench.models.tokenizer.rules import tokenize
from workbench.models.tokenizer.tokenizer import RULES, Tokenizer
from workbench.models.training import train
from workbench.scoring.alignment import UNALIGNED, align
from workbench.treebank import edits, provenance
from workbench.treebank.edits.noisy import mark_space
from workbench.treebank.io import conllu
from workbench.treebank.knowledge.facts import DictionaryEntry, Knowledge, WritingChoice
from workbench.treebank.knowledge.writing_words import MARK_VALUES
from workbench.treebank.sentence import Cell, MultiwordToken, Sentence, Word


def tree(marked):
    """Tokens are parted by a space or "|". `del=di+il` is a multiword token, and "~" a space."""
    sentence = Sentence([])
    for token in marked.replace("|", "| ").split():
        form, _, words = token.replace("~", " ").rstrip("|").partition("=")
        row = Word(form, misc="SpaceAfter=No" if token.endswith("|") else "_")
        first = len(sentence.words) + 1
        sentence.words += [Word(word) for word in words.split("+")] if words else [row]
        if words:
            sentence.multiword_tokens.append(MultiwordToken(first, len(sentence.words), row))
    return sentence


def splits_like(tokenizer, marked):
    gold = tree(marked)
    return tokenizer.split([gold.spelled])[0].is_split_like(gold)


def suite(shared, name, part):
    return conllu.read(shared / "treebanks" / name / f"{part}.conllu")


def words_f1(tokenizer, gold):
    found = tokenizer.split([each.spelled for each in gold])
    right = sum(partner != UNALIGNED for partner in align(gold, found))
    return 200 * right / sum(len(each.words) for each in gold + found)


@pytest.fixture(scope="module")
def eager():
    """It has seen every kind of departure from the rules, and so makes many."""
    marked = [
        "della=di+la casa|. al=a+il ma|re",
        "我|们|喜欢|猫|。",
        "اس|کے خوب~صورت 1|0",
        "ab=a+b do|n't a|-|b 😂😂 b~a",
    ]
    return Tokenizer.fit([tree(each) for each in marked * 3])


def test_with_no_trees_it_is_the_rules(trees):
    texts = [each.text for each in trees]
    assert Tokenizer.fit([]).split(texts) == [tokenize(text) for text in texts]


@pytest.mark.parametrize(
    ("name", "least"),
    [("zh_gsdsimp", 85), ("he_iahltwiki", 93), ("ar_pud", 96.5), ("it_twittiro", 98.3)],
)
def test_it_splits_unseen_sentences_and_knows_how_surely(shared, name, least):
    tokenizer, dev = Tokenizer.fit(suite(shared, name, "seed")), suite(shared, name, "dev")
    assert words_f1(tokenizer, dev) > least
    found = tokenizer.split([each.spelled for each in dev])
    sure = [word.confidences[Cell.SPLIT] for each in found for word in each.words]
    right = sum(partner != UNALIGNED for partner in align(dev, found))
    assert np.mean(sure) == pytest.approx(right / len(sure), abs=0.025)


@pytest.mark.parametrize(
    ("taught", "next_time"),
    [
        ("وہ اس|کے گھر گیا", "یہ اس|کے پاس ہے"),
        ("یہ خوب~صورت ہے", "خوب~صورت دن"),
        ("vado nel=in+il bosco", "Nel=In+il mare NEL=IN+IL"),
        ("ראיתי בבית=ב+ה_+בית", "בבית=ב+ה_+בית גדול"),
        ("קראתי ספרו=ספר_+_של_+_הוא", "ספרו=ספר_+_של_+_הוא טוב"),
        ("我|爱|仙人掌|。", "他|仙人掌|多"),
        ("see #|rain today", "#|rain and #snow"),
        ("i don't know", "we don't|, John|'s"),
        ("John's=John+'s cat", "John|, John's=John+'s"),
    ],
)
def test_one_correction_is_enough(trees, taught, next_time):
    others = [each for each in trees if "n't" not in each.forms][:40]
    assert not splits_like(Tokenizer.fit(others), next_time)
    assert splits_like(Tokenizer.fit([*others, tree(taught)]), next_time)
    assert splits_like(Tokenizer.fit(others).corrected([tree(taught)]), next_time)
    assert splits_like(RULES.corrected([tree(taught)]), next_time)


def test_one_split_in_a_first_tree_does_not_spread(trees):
    tokenizer = Tokenizer.fit([tree("we are not gon|na win the match today")])
    assert words_f1(tokenizer, trees) > words_f1(RULES, trees) - 1


def test_a_correction_overrules_what_was_learnt_and_the_latest_wins():
    tokenizer = Tokenizer.fit([tree("so gonna go")] * 5).corrected([tree("i gon|na win")])
    assert splits_like(tokenizer, "so gon|na go")
    assert splits_like(tokenizer.corrected([tree("we gonna see")]), "so gonna go")


def knowing(tokenizer, *choices, dictionary=()):
    facts = [*(WritingChoice(*each) for each in choices), *map(DictionaryEntry, dictionary)]
    return tokenizer.knowing(Knowledge().with_facts(facts))


@pytest.mark.parametrize(
    ("mark", "value", "marked"),
    [
        (":", "inside", "ka:p ka::m said|: :D http://a.b/c:d @sana|:|hi 9:30"),
        (":", "inside last", "ta: http://a.b"),
        ("'", "inside", "don't l’eau '|ha'e|'"),
        ("=", "opens", "kaːm|=iji|=o =t 1|=|2"),
        ("-", "closes", "al-|kitab"),
        ("-", "apart", "well|-|known a|--|b :-D"),
    ],
)
def test_marks_follow_the_writing(mark, value, marked):
    text = marked.replace("|", "")
    (found,) = knowing(RULES, (f"mark {mark}", value)).split([text])
    assert list(found.forms) == marked.replace("|", " ").split()


def test_a_trained_model_follows_the_writing_without_training(model):
    assert len(model.tokenize(["ka^m"])[0].words) == 3
    bound = model.knowing(Knowledge().with_facts([WritingChoice("mark ^", "inside")]))
    assert list(bound.tokenize(["ka^m"])[0].forms) == ["ka^m"]


def test_her_setting_outranks_what_was_learnt():
    tokenizer = Tokenizer.fit([tree(f"{word}|-|go out~side") for word in ("a", "be", "see") * 5])
    assert splits_like(tokenizer, "we|-|go out~side")
    assert splits_like(knowing(tokenizer, ("mark -", "inside")), "we-go")
    assert splits_like(knowing(tokenizer, ("spaces", "no")), "out side")


def test_dictionary_forms_with_spaces_stay_whole_if_words_hold_spaces():
    forms = ["sinh viên", "sinh viên mới"]
    spaced = knowing(RULES.corrected([tree("del=de+el")]), ("spaces", "yes"), dictionary=forms)
    assert splits_like(spaced, "Sinh~viên|, sinh~viên~mới del=de+el sinh|, viên")
    assert splits_like(knowing(RULES, dictionary=forms), "sinh viên")


def test_no_setting_changes_the_text(eager):
    draw = random.Random(0)
    for _ in range(200):
        choices = [(f"mark {mark}", draw.choice(list(MARK_VALUES))) for mark in "':=-."]
        text = "".join(draw.choices("aD's:=-. ’ک1@", k=14)).strip() or "a"
        for tokenizer in (RULES, eager):
            (found,) = knowing(tokenizer, *choices).split([text])
            assert found.spelled == " ".join(text.split()), choices


def test_what_is_learnt_for_one_apostrophe_holds_for_the_other():
    words = ["k'o", "q'ij", "k'ax", "b'e", "ch'at", "tz'i"] * 3
    assert splits_like(Tokenizer.fit([tree(f"ri {word}") for word in words]), "ri k’oy")


@pytest.mark.parametrize("is_marked", [True, False])
def test_mending_words_that_ran_together_cuts_no_others(is_marked):
    mended = [tree("وہ اس|کے گھر"), tree("کام کر|کے آیا"), tree("یہ اس|کا ہے")]
    if is_marked:
        mended = [mark_space(each, 2, 2) for each in mended]
    tokenizer = Tokenizer.fit(mended * 2)
    assert splits_like(tokenizer, "اسکول کرکٹ لڑکے سکے")
    for each in (tokenizer, Tokenizer.restore(tokenizer.state()), RULES.corrected(mended)):
        (found,) = each.split(["اسکے پاس"])
        assert list(found.forms) == ["اس", "کے", "پاس"]
        assert ("CorrectSpaceAfter=Yes" in found.words[0].misc) == is_marked
        assert provenance.has_open_split(found)


def test_an_unseen_word_gets_the_range_line_that_its_clitic_always_has(trees):
    others = [each for each in trees if "'s" not in each.forms][:40]
    owners = [tree(f"the {word}'s={word}+'s hat") for word in ("cat", "man")]
    assert splits_like(Tokenizer.fit(others + owners), "a beekeeper's=beekeeper+'s hive")


def test_a_models_own_splits_are_not_learnt():
    guessed = tokenize("we gonna say wanna")
    assert Tokenizer.fit([guessed]).segmenter is None
    tokenizer = Tokenizer.fit([tree("wan|na"), edits.split_word(guessed, 2, ["gon", "na"])])
    assert splits_like(tokenizer, "gon|na wan|na")


def test_links_and_the_like_stay_whole_until_the_user_splits_two(eager):
    kept = ["https://t.co/della", "@della", "#della", "#我们喜欢", "👩🏽‍🏫", ":-)"]
    assert list(eager.split([" ".join(kept)])[0].forms) == kept
    tagged = [tree("a #|one b"), tree("#|two c #|three")] * 3
    assert splits_like(Tokenizer.fit(tagged), "a #|four")
    assert splits_like(Tokenizer.fit(tagged, trees_are_borrowed=True), "a #four")


def test_the_users_conventions_overrule_borrowed_ones():
    verbs = ["do", "did", "is", "was", "has", "had", "are", "could"] * 5
    base = Tokenizer.fit([tree(f"it {v}n't={v}+n't go") for v in verbs], trees_are_borrowed=True)
    assert splits_like(Tokenizer.fit([], borrowed=base), "it isn't=is+n't so")
    assert splits_like(Tokenizer.fit([tree("we do|n't")], borrowed=base), "it is|n't so")


def test_borrowing_helps_few_trees(shared):
    own, dev = suite(shared, "it_twittiro", "seed")[:5], suite(shared, "it_twittiro", "dev")
    base = Tokenizer.fit(
        conllu.read(shared / "related/it_isdt.conllu")[:300], trees_are_borrowed=True
    )
    assert words_f1(Tokenizer.fit(own, borrowed=base), dev) > words_f1(Tokenizer.fit(own), dev) + 2


def test_random_text_is_never_changed_and_splits_alike_in_any_company(eager):
    rng = random.Random(0)
    pieces = [*"abAİß10 .'-#@我们猫😂\u200c\u200f\u064e\u0301ـ", "della", "al", "اسکے", "خوب صورت"]
    texts = ["".join(rng.choices(pieces, k=rng.randint(0, 14))) for _ in range(1500)]
    found = eager.split(texts)
    for text, sentence, plain in zip(texts, found, RULES.split(texts), strict=True):
        assert sentence.spelled == plain.spelled == sentence.text, text
        assert all(form and form == form.strip() for form in sentence.forms)
        assert not any(
            unicodedata.combining(row.form[0])
            for row in sentence.tokens
            if row.form[0] not in {form[0] for form in plain.forms}
        )
        if sentence.words:
            assert conllu.loads(conllu.dump(sentence))[0].is_split_like(sentence)
    assert sum(bool(each.multiword_tokens) for each in found) > 50
    assert [eager.split([text])[0] for text in texts[:60]] == found[:60]
    # Whatever it makes can be learnt from.
    again = Tokenizer.fit(conllu.loads(conllu.dumps(each for each in found if each.words)))
    assert sum(map(Sentence.is_split_like, again.split(texts), found)) > 0.95 * len(texts)


def test_a_model_stores_it_and_spaces_only_is_a_setting(trees):
    taught = tree("della=di+la casa")
    for word, head in zip(taught.words, (3, 3, 0), strict=True):
        word.head, word.deprel = head, "case" if head else "root"
    texts = ["della casa, isn't it?", *(each.text for each in trees[20:])]
    for settings, words in (({}, 8), ({"spaces_only": True}, 4)):
        model = train(Recipe("arc-eager", settings), [*trees[:20], taught])
        found = model_from_bytes(model_bytes(model), "model").tokenize(texts)
        assert found == model.tokenize(texts) and len(found[0].words) == words
    for text in (" ", "a " * 1001):
        with pytest.raises(WorkbenchError):
            model.tokenize([text])


def test_an_unknown_template_is_refused(eager):
    state = eager.state()
    state["segmenter"]["spans"]["templates"].append("colour")
    with pytest.raises((KeyError, ValueError), match="colour"):
        Tokenizer.restore(state)


@pytest.mark.parametrize("seed", range(5))
def test_marginals_and_the_best_path_match_brute_force(seed):
    rng, last = np.random.default_rng(seed), 5
    nodes, never = np.arange(last + 1), np.zeros(last + 1, bool)
    spans = segmenting.list_spans(nodes, never, nodes[:, None].copy(), 3)
    weights = rng.normal(size=(len(spans), 3)).astype(np.float32)
    transitions, priors = rng.normal(size=(2, 2)).astype(np.float32), rng.normal(size=len(spans))

    def paths(node):
        for span in np.flatnonzero(spans[:, 0] == node):
            for rest in paths(spans[span, 1]) if spans[span, 1] < last else [[]]:
                yield from ([(span, label), *rest] for label in (0, 1))

    expected, total = np.zeros((len(spans), 2)), 0.0
    for path in paths(0):
        on, labels = np.array(path).T
        score = (weights[on, labels] + weights[on, 2] + priors[on]).sum()
        odds = np.exp(score + transitions[labels[:-1], labels[1:]].sum())
        expected[on, labels] += odds
        total += odds
    rows, starts = np.arange(len(spans), dtype=np.int32)[:, None], np.array([0, len(spans)])
    found = segmenting.span_marginals(rows, spans, starts, priors, weights, transitions)
    assert found == pytest.approx(expected / total, abs=1e-4)
    best = max(sum(priors[span] for span, _ in path) for path in paths(0))
    assert priors[segmenting.best_path(spans, priors)].sum() == pytest.approx(best)


@pytest.mark.skipif(files.readiness() is not files.Readiness.READY, reason="needs the encoder")
def test_the_encoder_helps(shared, tmp_path, monkeypatch):
    monkeypatch.setattr(cache, "cache_file", lambda: tmp_path / "vectors.sqlite")
    own, dev = suite(shared, "zh_gsdsimp", "seed")[:40], suite(shared, "zh_gsdsimp", "dev")[:40]
    tokenizer = Tokenizer.fit(own, encoder=Encoder.open(files.DEFAULT_ENCODER, 4))
    assert words_f1(Tokenizer.restore(tokenizer.state()), dev) > words_f1(Tokenizer.fit(own), dev)


def test_a_vowel_sign_becomes_a_letter_in_a_word_that_it_has_not_seen():
    stems = ["மரம", "கடல", "வயல", "நகரம", "பணம", "மனம", "குளம", "இடம"]
    trees = [tree(f"{stem}ும்={stem}்+உம் நல்ல வீடு") for stem in stems * 2]
    assert splits_like(Tokenizer.fit(trees), "பழமும்=பழம்+உம் நல்ல வீடு")
