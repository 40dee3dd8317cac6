"""The whole analyses that are offered for a word."""

from workbench.annotation.words.offers import offers
from workbench.project.columns import set_unannotated
from workbench.project.entry import Split
from workbench.treebank.edits.analyses import WordAnalysis
from workbench.treebank.knowledge.facts import DictionaryEntry
from workbench.treebank.sentence import Author, Cell


def offered(project, sentence, word=1, model=None, own_id=0):
    return [each.analysis for each in offers(project, own_id, model, sentence, word)]


def test_a_wrongly_plural_noun_is_offered_as_singular_first(project, add, trees, model):
    add(*trees)
    checked = 0
    for tree in trees[:15]:
        (shown,) = model.parse([tree.unparsed(keep_tags=False)])
        for word, row in enumerate(shown.words, 1):
            if (row.upos, row.feats) == ("NOUN", "Number=Sing"):
                right, row.feats = WordAnalysis.of(row), "Number=Plur"
                found = offers(project, 0, model, shown, word)
                assert (found[0].analysis, found[-1].analysis) == (right, WordAnalysis.of(row))
                assert len(found) <= 9 and sum(each.probability for each in found) <= 1
                checked += 1
    assert checked > 3


def test_a_bundle_one_feature_away_is_offered_though_no_word_had_it(project, add, tagged):
    add(tagged("a/a/NOUN/_/Gender=Fem|Number=Sing b/b/NOUN/_/Gender=Masc|Number=Plur ./././_/_"))
    shown = tagged("c/c/NOUN/_/Gender=Fem|Number=Sing", Author.MODEL)
    assert ("c", "NOUN", "_", "Gender=Fem|Number=Plur") in offered(project, shown)[:4]


def test_the_values_of_agreeing_neighbours_are_offered_together(project, add, tagged):
    pairs = ["Case=Nom|Gender=Masc|Number=Sing", "Case=Acc|Gender=Masc|Number=Plur"]
    add(*(tagged(f"a/a/NOUN/_/{feats} b/b/ADJ/_/{feats}") for feats in pairs * 5))
    shown = tagged(f"c/c/NOUN/_/Case=Gen|Gender=Fem|Number=Dual d/d/ADJ/_/{pairs[0]}")
    assert offered(project, shown, 2)[0] == ("d", "ADJ", "_", "Case=Gen|Gender=Fem|Number=Dual")


def test_offers_follow_her_trees_as_they_come_and_go(project, add, tagged):
    shown, verb = tagged("Saw/saw/NOUN", Author.MODEL), ("see", "VERB", "_", "Tense=Past")
    assert verb not in offered(project, shown)
    (id,) = add(tagged("saw/see/VERB/_/Tense=Past"))
    first = offers(project, 0, None, shown, 1)[0]
    assert (first.analysis, first.times) == (verb, 1)
    assert verb not in offered(project, shown, own_id=id)
    project.undo()
    assert verb not in offered(project, shown)
    add(tagged("saw/see/VERB/_/Tense=Past", Author.MODEL), split=Split.BORROWED)
    add(tagged("saw/saw/ADJ"), split=Split.BORROWED)
    first = offers(project, 0, None, shown, 1)[0]
    assert (first.analysis.upos, first.times) == ("ADJ", 0)


def test_what_she_has_said_comes_before_what_is_likely(project, add, trees, model, tagged):
    add(*trees)
    shown = tagged("the/the/DET zorp/zorp/VERB", Author.MODEL)
    assert offered(project, shown, 2, model)[0].upos == "NOUN"
    shown.words[1].credit([Cell.UPOS], Author.PERSON)
    assert offered(project, shown, 2, model)[0].upos == "VERB"
    shown.words[1].credit([Cell.UPOS], Author.MODEL)
    project.commit("Add", stated=[DictionaryEntry("zorp", "zarp", "INTJ", "Polarity=Neg")])
    model = model.knowing(project.knowledge.current())
    assert offered(project, shown, 2, model)[0] == ("zarp", "INTJ", "_", "Polarity=Neg")


def test_a_column_that_is_not_annotated_makes_no_offers_and_keeps_its_value(project, add, tagged):
    add(tagged("saw/see/VERB/VBD saw/see/VERB/VBN"))
    set_unannotated(project, [Cell.XPOS])
    found = offers(project, 0, None, tagged("saw/saw/NOUN/mine"), 1)
    assert (found[0].analysis, found[0].times) == (("see", "VERB", "mine", "_"), 2)
    assert {each.analysis.xpos for each in found} == {"mine"}


def test_a_borrowed_analysis_is_offered_without_what_she_does_not_use(project, add, tagged):
    shown, theirs = tagged("saw/saw/NOUN", Author.MODEL), "Aspect=Perf|Tense=Past"
    add(tagged(f"saw/see/VERB/VBD/{theirs}"), split=Split.BORROWED)
    assert ("see", "VERB", "_", theirs) in offered(project, shown)
    add(*(tagged("ran/run/VERB/v/Tense=Past") for _ in range(20)))
    verbs = [each for each in offered(project, shown) if each.upos == "VERB"]
    assert verbs[0] == ("see", "VERB", "v", "Tense=Past")
    assert not [each for each in verbs if each.xpos == "VBD" or "Aspect" in each.feats]
