from workbench.figures.trees.annotated import annotated
from workbench.figures.trees.drawing import Ink
from workbench.treebank.doubt import least_sure, most_doubtful
from workbench.treebank.sentence import Author, Cell, Sentence, Word


def unsure(count):
    rated = (1.0, 0.9, 0.9, 0.9, 0.9, None, 0.6)
    words = [Word("w", "w", "X", head=n, deprel="dep") for n in range(count)]
    for word in words:
        word.authors, word.confidences = "m" * len(Cell), rated
    return Sentence(words)


def test_few_words_are_marked_when_all_are_unsure_and_tags_and_splits_count():
    sentence = unsure(18)
    sentence.words[6].confidences = (1.0, 0.9, 0.2, 0.9, 0.9, None, 0.95)
    sentence.words[9].confidences = (0.3, 0.9, 0.9, 0.9, 0.9, None, 0.95)
    assert most_doubtful(sentence) == {7: [Cell.UPOS], 10: [Cell.SPLIT], 1: [Cell.DEPREL]}
    assert least_sure(sentence)[:4] == [7, 10, 1, 2]
    content = annotated(sentence)
    assert [link.dependent for link in content.above if link.ink is Ink.DOUBT] == ["1"]
    spans = {n: [span for line in content.columns[n] for span in line] for n in ("7", "10", "1")}
    doubted = [[span.text for span in each if span.ink is Ink.DOUBT] for each in spans.values()]
    assert doubted == [["X?"], ["w", "split?"], []]


def test_a_locked_arc_leaves_a_doubtful_tag_to_visit():
    sentence = unsure(2)
    sentence.words[1].confidences = (0.3, 0.9, 0.2, 0.9, 0.9, None, 0.95)
    for word in sentence.words:
        word.checked = True
    assert (least_sure(sentence), most_doubtful(sentence)) == ([2], {2: [Cell.UPOS]})
    sentence.words[1].credit([Cell.UPOS], Author.PERSON)
    assert least_sure(sentence) == []
