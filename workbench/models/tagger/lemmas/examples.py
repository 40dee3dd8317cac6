"""The examples from which lemmas are learnt, and what they show of how the language is written."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence

from workbench.models.spelling import Spelling
from workbench.models.tagger.lemmas.morphemes import separator_of
from workbench.models.tagger.lemmas.rewrites import Lemmatised
from workbench.treebank.knowledge.dictionary import without_typo_marks
from workbench.treebank.knowledge.writing import Capitals, Source, Topic, WritingSetting
from workbench.treebank.sentence import EMPTY, Sentence
from workbench.treebank.text.letters import LETTERS

#: A letter is the usual one of its kind once the lemmas have it so often.
_USUAL_LETTER = 5
#: A letter that is this many times rarer than the usual one is a slip, or is from another language.
_STRAY = 50


def lemma_examples(
    trees: Sequence[Sentence], weights: Iterable[float], spelling: Spelling
) -> dict[Lemmatised, float]:
    """Count the examples of lemmas, each by the weight of its tree.

    An empty lemma counts only where it seems to be meant: on a token such as a hashtag, in a tree
    whose words mostly have lemmas. The XPOS is kept only if it lists the lemma's morphemes.
    """
    keeps_xpos = bool(separator_of({(w.lemma, w.xpos) for tree in trees for w in tree.words}))
    counts: defaultdict[tuple[str, ...], float] = defaultdict(float)
    for tree, weight in zip(trees, weights, strict=True):
        is_lemmatised = 2 * sum(word.lemma != EMPTY for word in tree.words) > len(tree.words)
        for word, form in zip(tree.words, _whole_forms(tree), strict=True):
            if form and (word.lemma != EMPTY or (is_lemmatised and spelling.token_class(form))):
                xpos = word.xpos if keeps_xpos else EMPTY
                counts[form, word.upos, without_typo_marks(word.feats), word.lemma, xpos] += weight
    return {Lemmatised(*key): count for key, count in counts.items() if count > 0}


def _whole_forms(tree: Sentence) -> list[str]:
    """Return the forms to which the words' lemmas belong.

    Of a word that was written in pieces, the first piece has the lemma of the whole. So it gets
    the whole form, and the others get none.
    """
    forms = list(tree.forms)
    for place, word in enumerate(tree.words):
        if word.head and word.deprel.partition(":")[0] == "goeswith":
            forms[word.head - 1] += forms[place]
            forms[place] = ""
    return forms


def case_shown(examples: Collection[Lemmatised]) -> Capitals:
    """Say whether I is the capital of ı, by the words that begin with it or else by the lemmas."""
    votes = Counter(each.lemma[:1] for each in examples if each.form.startswith("I"))
    if votes["ı"] != votes["i"]:
        return Capitals.DOTLESS if votes["ı"] > votes["i"] else Capitals.USUAL
    dotless = sum("ı" in each.lemma for each in examples if each.lemma.islower())
    dotted = sum("i" in each.lemma for each in examples)
    return Capitals.DOTLESS if dotless > 1 and 10 * dotless > dotted else Capitals.USUAL


def writing_shown(examples: Collection[Lemmatised]) -> Iterator[WritingSetting]:
    """Yield the settings that serve where neither the user nor her language says otherwise."""
    yield WritingSetting(Topic.CASE, "", case_shown(examples), Source.TEXT)
    text = "".join({each.lemma for each in examples})
    for group in filter(str.isalpha, LETTERS.same):
        counts = Counter({letter: text.count(letter) for letter in group})
        ((usual, count),) = counts.most_common(1)
        # Only the first letter of a group stands for all. Arabic tells the others, ي and ى, apart.
        variants = group[1:] if usual == group[0] else group[0]
        for variant in variants:
            if count >= _USUAL_LETTER and _STRAY * counts[variant] <= count:
                yield WritingSetting(Topic.LETTER, variant, usual, Source.TEXT)
