"""From dealing to gold, with the lead and a colleague both at work on the same sentences."""

import random
from dataclasses import replace

import pytest

from workbench.annotation.correcting import Correction
from workbench.errors import WorkbenchError
from workbench.learning import keeping_aside
from workbench.project import privacy, reviews
from workbench.project.entry import Entry, Filter, Split, Status
from workbench.project.exchange.team import (
    accepting,
    comparing,
    dealing,
    marks,
    returning,
    settling,
)
from workbench.project.project import Project
from workbench.treebank import edits, provenance
from workbench.treebank.io import conllu


def tree(text, name=None, upos="X", **comments):
    """Every word hangs from the last, and is its own lemma."""
    forms = text.split()
    lines = [f"# sent_id = {name}"] if name else []
    lines += [f"# {key} = {value}" for key, value in {"text": text, **comments}.items()]
    for number, form in enumerate(forms, 1):
        arc = "0\troot" if number == len(forms) else f"{len(forms)}\tdep"
        lines.append(f"{number}\t{form}\t{form}\t{upos}\t_\t_\t{arc}\t_\t_")
    return conllu.loads("\n".join(lines) + "\n\n")[0]


def annotated(sentence):
    done = sentence.copy()
    for word, given in zip(done.words, tree("w " * len(done.words)).words, strict=True):
        word.lemma, word.upos, word.head, word.deprel = word.form, "X", given.head, given.deprel
    return done


class Lead:
    def __init__(self, project, folder):
        self.project, self.folder = project, folder

    def has(self, *sentences):
        raw = [each.unparsed(keep_tags=False) for each in sentences]
        self.project.extend("Import", [Entry(0, each, Split.POOL, Status.RAW) for each in raw])

    def deals(self):
        """The dealt sentences, as a colleague has annotated them."""
        dealing.export_batch(self.project, Filter(), self.folder / "out.conllu", None, False)
        return [annotated(each) for each in conllu.read(self.folder / "out.conllu")]

    def edits(self, change, id=1):
        work = Correction(self.project, id)
        work.edit("Edit", change(work.sentence))

    def collects(self, sentences, name="Sana"):
        return " ".join(returning.import_version(self.project, name, sentences))

    def accepts(self, name="Sana"):
        ids = comparing.review(self.project, name).undisputed
        return accepting.accept_theirs(self.project, name, ids, keeping_aside.set_on_accepting)

    def open(self, *names):
        listed = comparing.review(self.project, *names or ["Sana"]).differences
        return [(each.word, each.what, each.mine, each.theirs) for each in listed]

    def settles(self, theirs, *names):
        review = comparing.review(self.project, *names or ["Sana"])
        settling.settle_all(self.project, review, review.differences, theirs)

    @property
    def gold(self):
        return [each.sentence for each in self.project.entries(Filter(status=Status.ACCEPTED))]

    @property
    def corpus(self):
        return conllu.dumps([each.sentence for each in self.project.entries()])


@pytest.fixture
def lead(tmp_path):
    with Project.create(tmp_path / "lead.treebank") as project:
        yield Lead(project, tmp_path)


def typed(row, column, text):
    return lambda sentence: edits.set_field(sentence, row, column, text)


def commented(sentence, key, value):
    edited = sentence.copy()
    edited.set_comment(key, value)
    return edited


def test_ids_tell_repeated_texts_apart(lead):
    mine = [tree("right", f"s{n}", upos) for n, upos in enumerate(["INTJ", "ADJ", "ADV"], 1)]
    lead.has(*mine)
    lead.collects([mine[2], mine[1]])
    lead.accepts()
    assert [each.sentence.words[0].upos for each in lead.project.entries()] == ["_", "ADJ", "ADV"]
    review = comparing.review_files(("a", "b"), mine, [mine[2], mine[1]])
    assert (review.agreement.tag_kappa, review.differences) == (1, [])


@pytest.mark.parametrize("names", [[None, None], ["x1", "x2"], ["s1", "s1"]])
def test_a_repeated_text_that_no_id_places_is_left_out_and_named(lead, names):
    mine = [tree("right", "s1"), tree("right", "s2"), tree("dogs bark", "s3")]
    lead.has(*mine)
    theirs = [tree("right", names[0], "ADJ"), tree("right", names[1], "ADV")]
    with pytest.raises(WorkbenchError, match="no id says which"):
        lead.collects(theirs)
    assert f"which is meant: 2 sentences ({names[0] or '“right”'}" in lead.collects(
        [mine[2], *theirs]
    )
    assert comparing.review(lead.project, "Sana").undisputed == [3]
    assert len(comparing.review_files(("a", "b"), mine, [mine[2], *theirs]).in_doubt) == 2


def test_the_tree_of_a_deleted_sentence_does_not_go_to_its_repeat(lead):
    lead.has(tree("right"), tree("right"), tree("dogs bark"))
    first, _, third = lead.deals()
    lead.project.commit("Delete", removed=[1])
    assert "Not in this project, so left out: 1 sentence" in lead.collects([first, third])
    assert comparing.review(lead.project, "Sana").undisputed == [3]


def test_other_words_under_the_same_id_wait(lead):
    lead.has(tree("The boy sees the dog", "1"))
    lead.collects([tree("The boy saw the dog", "1")])
    assert lead.accepts()[0] == "Accepted 0 trees."
    assert (3, "FORM", "sees", "saw") in lead.open()


def test_two_sentences_that_a_colleague_joined_wait(lead):
    lead.has(tree("The old dogs bark all night long"), tree("Yes indeed"))
    first, second = lead.deals()
    lead.collects([edits.merge_sentences(first, marks.without_marks(second))])
    lead.accepts()
    assert (lead.gold, lead.open()[0][1]) == ([], "Words")


def test_glosses_and_translations_are_accepted_beside_what_the_lead_added(lead):
    lead.has(tree("kutte bhaunke", "s1", genre="chat"))
    (theirs,) = lead.deals()
    lead.edits(lambda each: commented(typed(1, "MISC", "Lang=ur")(each), "genre", "post"))
    lead.collects([commented(typed(1, "MISC", "Gloss=dogs")(theirs), "text_en", "Dogs barked")])
    said = lead.accepts()
    (gold,) = lead.gold
    assert set(gold.words[0].misc.split("|")) == {"Lang=ur", "Gloss=dogs"}
    assert (gold.comment("genre"), gold.comment("text_en")) == ("post", "Dogs barked")
    assert "workbench_" not in lead.corpus
    assert said[1:] == [
        "With glosses, other MISC items or comments added: 1 sentence.",
        "With what you changed after dealing kept: 1 sentence.",
    ]
    assert lead.open() == []


def test_what_another_editor_dropped_stays(lead):
    lead.has(typed(1, "MISC", "Gloss=dogs")(tree("kutte bhaunke", "s1", text_en="Dogs barked")))
    lead.collects([tree("kutte bhaunke")])
    lead.accepts()
    (gold,) = lead.gold
    assert (gold.words[0].misc, len(gold.comments)) == ("Gloss=dogs", 3)


@pytest.mark.parametrize("against", [None, "Bilal"])
def test_glosses_and_translations_are_differences_to_settle(lead, against):
    plain = tree("kutte bhaunke", "s1")
    if against:
        lead.has(plain)
        lead.collects([plain], against)
    else:
        lead.project.extend("Import", [Entry(0, plain, Split.TRAIN, Status.ACCEPTED)])
    theirs = commented(typed(1, "MISC", "Gloss=dogs")(plain), "text_en", "Dogs barked")
    lead.collects([theirs])
    assert lead.open("Sana", against) == [
        (1, "MISC Gloss", "_", "dogs"),
        (0, "# text_en", "_", "Dogs barked"),
    ]
    lead.settles(True, "Sana", against)
    assert conllu.dumps(lead.gold) == conllu.dumps([theirs])


@pytest.mark.parametrize("theirs", [False, True])
def test_a_cell_that_the_lead_gave_waits_for_her_choice(lead, theirs):
    lead.has(tree("dogs bark"))
    returned = lead.deals()
    lead.edits(typed(1, "UPOS", "NOUN"))
    lead.collects(returned)
    lead.accepts()
    assert (lead.gold, lead.open()) == ([], [(1, "UPOS", "NOUN", "X")])
    lead.settles(theirs)
    assert [word.upos for word in lead.gold[0].words] == ["X" if theirs else "NOUN", "X"]
    assert lead.open() == []
    lead.project.undo()
    assert len(lead.open()) == 1


def test_a_models_work_after_dealing_gives_way(lead):
    lead.has(provenance.split_by_model(tree("dogs bark")))
    returned = lead.deals()
    guess = provenance.split_by_model(tree("dog s bark", upos="VERB"))
    guess.words[0].misc, guess.comments = "SpaceAfter=No", ["# text = dogs bark"]
    for word in guess.words:
        word.authors, word.xpos = "m" * 7, "VB"
    lead.project.commit("Parse", [Entry(1, guess, Split.POOL, Status.AUTOMATIC)])
    lead.collects(returned)
    assert lead.accepts() == [
        "Accepted 1 tree.",
        "With words respelt, split or joined: 1 sentence.",
    ]
    assert conllu.dumps(lead.gold) == conllu.dumps([tree("dogs bark")])


REDACTIONS = {
    "respelt": typed(1, "FORM", "NAME"),
    "deleted": lambda sentence: edits.delete_word(sentence, 1),
}


@pytest.mark.parametrize("redaction", REDACTIONS)
@pytest.mark.parametrize("cut", [False, True])
@pytest.mark.parametrize("stripped", [False, True])
def test_a_redaction_is_not_undone(lead, redaction, cut, stripped):
    lead.has(tree("احمد sings and the others dance", "s1"))
    (theirs,) = lead.deals()
    theirs = commented(typed(1, "MISC", "Translit=Ahmed")(theirs), "text_en", "Ahmed sings")
    if stripped:
        theirs.set_comment(marks.VERSION, None)
    lead.edits(REDACTIONS[redaction])
    lead.collects(
        [annotated(each) for each in edits.split_sentence(theirs, 3)] if cut else [theirs]
    )
    lead.accepts()
    assert lead.gold == [] and lead.open()
    lead.settles(False)
    assert lead.open() == []
    assert "احمد" not in lead.corpus and "Ahmed" not in lead.corpus
    if redaction == "respelt" and not cut:
        assert lead.gold[0].heads == theirs.heads


def test_a_name_taken_out_of_a_comment_does_not_return_in_another(lead):
    lead.has(tree("he sings", speaker="Ahmed"))
    (theirs,) = lead.deals()
    lead.edits(lambda each: commented(each, "speaker", "A"))
    lead.collects([commented(theirs, "note", "Ahmed means himself")])
    assert lead.open() == [(0, "# note", "_", "Ahmed means himself")]
    lead.settles(False)
    assert lead.gold and "Ahmed" not in lead.corpus


def test_settling_between_two_colleagues_keeps_a_redaction(lead):
    lead.has(tree("Ahmed sings well"))
    (theirs,) = lead.deals()
    lead.edits(REDACTIONS["respelt"])
    lead.collects([theirs])
    lead.collects([typed(2, "UPOS", "VERB")(theirs)], "Bilal")
    lead.settles(True, "Bilal", "Sana")
    assert lead.gold[0].words[1].upos == "VERB" and "Ahmed" not in lead.corpus
    assert (1, "FORM", "NAME", "Ahmed") in lead.open("Bilal")


def test_a_colleague_who_gives_no_gloss_does_not_dispute_anothers(lead):
    lead.has(tree("dogs bark"), tree("cats purr"), tree("owls hoot"))
    bilal = lead.deals()
    sana = [each.copy() for each in bilal]
    for each in sana:
        each.words[0].misc = "Gloss=animal"
        each.set_comment("text_fr", "des animaux")
    bilal[1].words[0].misc = "Gloss=pet"
    bilal[2].words[0].upos = "NOUN"
    lead.collects(sana)
    lead.collects(bilal, "Bilal")
    assert comparing.review(lead.project, "Bilal").undisputed == []
    lead.accepts()
    (gold,) = lead.gold
    assert (gold.forms, gold.words[0].misc) == (sana[0].forms, "Gloss=animal")
    assert gold.comment("text_fr") == "des animaux"


def test_accepting_keeps_one_in_five_aside_in_one_step(lead):
    lead.has(*(tree(f"dog{n} barks") for n in range(20)))
    keeping_aside.start(lead.project)
    lead.collects(lead.deals())
    assert lead.accepts()[-1] == "Kept aside as dev: 4 sentences."
    assert lead.project.counts()[Split.DEV, Status.ACCEPTED] == 4
    lead.project.undo()
    assert lead.gold == []


def test_reviews_travel_and_unchanged_trees_give_no_figures(lead):
    lead.has(tree("dogs bark"), tree("cats purr"))
    plan = dealing.Deal(["Sana", "Bilal", "Chen", "Dara"], size=2, overlap=2)
    paths, _ = dealing.deal(lead.project, plan, lead.folder)
    for path, changes in zip(paths, [(0, 0), (0, 0), (0, 1), (0, 2)], strict=True):
        with Project.open(path) as batch, batch.transaction() as db:
            for entry, changed in zip(batch.entries(), changes, strict=True):
                done = replace(entry, sentence=annotated(entry.sentence), status=Status.ACCEPTED)
                batch.commit("Accept", [done])
                ((step,),) = batch.query("SELECT max(id) FROM steps")
                reviews.record(db, entry.id, step, reviews.TreeReview(2, changed))
        returning.collect(lead.project, path, returning.read_version(path))
    idle = comparing.review(lead.project, "Sana", "Bilal").agreement.as_json()
    assert (idle["LAS"], idle["relation_kappa"], idle["unchanged_by_both"]) == (None, None, 2)
    assert returning.compare_files(*paths[:2]).agreement.as_json() == idle
    busy = comparing.review(lead.project, "Chen", "Dara").agreement.as_json()
    assert (busy["relation_kappa"], busy["unchanged_by_both"], busy["LAS_of_the_rest"]) == (
        1,
        1,
        100,
    )
    assert [each.unchanged for each in dealing.standings(lead.project)] == [2, 2, 1, 1]
    lead.accepts()
    found = reviews.reviews(lead.project, [1, 2])
    assert found == {1: reviews.TreeReview(2, 0), 2: reviews.TreeReview(2, 2)}
    assert "workbench_" not in lead.corpus


def test_lemmas_and_features_have_figures():
    ours = typed(2, "FEATS", "Tense=Pres")(tree("dogs bark now"))
    theirs = typed(1, "LEMMA", "dog")(typed(2, "FEATS", "Tense=Past")(ours))
    found = comparing.review_files(("a", "b"), [ours], [theirs]).agreement.as_json()
    assert [found[key] for key in ("LEMMA", "FEATS", "feats_kappa")] == pytest.approx(
        [200 / 3, 200 / 3, 0.4]
    )
    assert (
        comparing.review_files(("a", "b"), [ours], [tree("dogs bark now")]).agreement.features
        is None
    )


@pytest.mark.parametrize("way", ["whole", "cut", "without marks"])
def test_a_private_project_deals_stand_ins_and_keeps_its_originals(lead, way):
    text = "@sana_k see https://example.org/a then ring @bilal_99 today"
    post = tree(text, "s1", post_id="77", username="zara_q")
    lead.has(typed(1, "MISC", "Gloss=Sana")(post))
    privacy.make_private(lead.project)
    (path,), _ = dealing.deal(lead.project, dealing.Deal(["Bilal"]), lead.folder)
    (theirs,) = lead.deals()
    sent = path.read_bytes() + (lead.folder / "out.conllu").read_bytes()
    assert not any(each in sent for each in (b"sana_k", b"bilal_99", b"example.org/a", b"zara_q"))
    if way == "without marks":
        theirs = marks.without_marks(theirs)
    pieces = edits.split_sentence(theirs, 4) if way == "cut" else [theirs]
    lead.collects([annotated(each) for each in pieces])
    assert lead.accepts()[0] == "Accepted 1 tree."
    assert " ".join(each.text for each in lead.gold) == text
    assert [word.lemma for each in lead.gold for word in each.words] == text.split()
    first = lead.gold[0]
    assert (first.comment("post_id"), first.words[0].misc) == ("77", "Gloss=Sana")
    assert {each.comment("username") for each in lead.gold} == {"zara_q"}
    assert lead.open() == []


def test_a_stand_in_that_a_colleague_edited_does_not_replace_the_original(lead):
    lead.has(tree("@sana_k please ring the office today"))
    privacy.make_private(lead.project)
    (theirs,) = lead.deals()
    lead.collects([annotated(edits.merge_words(theirs, 1))])
    lead.accepts()
    assert "@sana_k" in lead.corpus and "USER" not in lead.corpus


def test_stand_ins_are_no_difference_from_a_gold_tree(lead):
    post = tree("@sana_k see https://example.org/a", "s1", username="zara_q")
    lead.project.extend("Import", [Entry(0, post, Split.TRAIN, Status.ACCEPTED)])
    privacy.make_private(lead.project)
    lead.collects(lead.deals())
    assert (lead.open(), comparing.review(lead.project, "Sana").agreement.sentences) == ([], 1)


def test_whatever_both_edit_the_leads_cells_stand_and_gold_is_a_tree(lead, trees):
    chance = random.Random(0)
    samples = [each for each in trees[:60] if len(each.words) > 3 and not each.multiword_tokens]
    lead.has(*samples)

    def any_edit(sentence, mark):
        word = chance.randrange(1, len(sentence.words))
        column = chance.choice(["FORM", "LEMMA", "XPOS", "MISC", "join", "comment"])
        if column == "join":
            return edits.merge_words(sentence, word)
        if column == "comment":
            return commented(sentence, "note", mark)
        return edits.set_field(
            sentence, word, column, f"Gloss={mark}" if column == "MISC" else mark
        )

    lead.collects([annotated(any_edit(each, "qq")) for each in lead.deals()])
    for id in lead.project.ids():
        lead.edits(lambda each: any_edit(each, "zz"), id)
    before = [conllu.dumps([each.sentence]).count("zz") for each in lead.project.entries()]
    lead.accepts()
    accepted = len(lead.gold)
    lead.settles(False)
    assert 0 < accepted < len(lead.gold) and lead.open() == []
    assert all(each.is_tree and each.text == each.spelled for each in lead.gold)
    assert [conllu.dumps([each.sentence]).count("zz") for each in lead.project.entries()] == before


def test_finding_whose_turn_it_is_takes_no_longer_once_more_trees_are_accepted(lead):
    project = lead.project
    lead.has(*(tree(f"dog{n} barks") for n in range(2101)))
    keeping_aside.start(project)
    *entries, last = project.entries()

    def instructions_after_accepting(some, split):
        done = [
            replace(each, sentence=annotated(each.sentence), split=split, status=Status.ACCEPTED)
            for each in some
        ]
        project.commit("Accept", done)
        counted = []
        with project.transaction() as db:
            db.set_progress_handler(lambda: counted.append(1), 10)
            keeping_aside.set_on_accepting(project, last)
            db.set_progress_handler(None, 0)
        return len(counted)

    instructions_after_accepting(entries[:100], Split.DEV)
    early = instructions_after_accepting(entries[100:500], Split.TRAIN)
    late = instructions_after_accepting(entries[500:], Split.TRAIN)
    assert 0 < late < 1.2 * early
