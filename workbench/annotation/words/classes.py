"""Emoji, hashtags, mentions and links follow the latest correction of their class, at once."""

from collections.abc import Callable, Iterator
from typing import TYPE_CHECKING

from workbench.project import datasets
from workbench.project.project import Project
from workbench.treebank.edits.enhanced import is_enhanced, move_arc
from workbench.treebank.provenance import is_held, open_tags
from workbench.treebank.sentence import ARC, EMPTY, FIELDS, ROOT, TAGS, Author, Cell, Sentence, Word
from workbench.treebank.text.tokens import token_class
from workbench.treebank.tree import heads_above

if TYPE_CHECKING:
    from workbench.models.model import Model

#: Emoji and emoticons are seldom words of a clause, wherever they stand. Hashtags, mentions and
#: links may be, when they stand inside the text.
_PICTURES = ("emoji", "emoticon")
_CLASSES = (*_PICTURES, "hashtag", "mention", "link")
#: A token with one of these tags or relations is a word of its clause, so its correction says
#: nothing about its class.
_CONTENT_TAGS = ("NOUN", "PROPN", "VERB", "ADJ", "ADV")
_IN_CLAUSE = ("nsubj", "subj", "obj", "iobj", "comp", "obl", "nmod", "amod", "compound", "conj")
#: Corrections are read from this many of the sentences that were corrected last.
_RECENT = 50
_CONFIDENCE = 0.9
#: The first of these rules that gives the corrected token's lemma is applied to the others.
_LEMMA_RULES: tuple[Callable[[str], str], ...] = (
    str,
    str.lower,
    lambda form: form[1:] or form,
    lambda form: form[1:].lower() or form,
    lambda form: EMPTY,
)


def has_open_members(sentence: Sentence) -> bool:
    """Return whether a correction elsewhere could change the proposal for this sentence."""
    return any(open_tags(word) or not is_held(word) for _, word, _, _ in _members(sentence))


class ClassCorrections:
    """The latest tags and arc that the user gave by hand to a token of each class."""

    def __init__(self, project: Project, model: "Model", sentence: Sentence) -> None:
        """Collect the corrections that bear on `sentence`. Its own come last, and so win."""
        self._tags: dict[tuple[str, Cell], Word] = {}
        #: Each class has its relation, whether its head was the root word, and whether its head was
        #: the word before it.
        self._arcs: dict[str, tuple[str, bool, bool]] = {}
        if has_open_members(sentence):
            for each in [*datasets.last_corrected(project, _RECENT), sentence]:
                self._learn(each, model)

    def _learn(self, sentence: Sentence, model: "Model") -> None:
        for id, word, name, outside in _members(sentence):
            if _is_in_clause(word, outside=outside) or _knows_better(model, name, sentence):
                continue
            for cell in TAGS:
                if word.authors[cell] == Author.PERSON and cell not in model.knowledge.unannotated:
                    self._tags[name, cell] = word
            if word.checked and word.head:
                under_root = sentence.words[word.head - 1].head == ROOT
                self._arcs[name] = word.deprel, under_root, word.head == id - 1

    def would_change(self, sentence: Sentence) -> bool:
        changed = self.attached(self._tagged(sentence)[0])
        return any(
            getattr(old, name) != getattr(new, name)
            for old, new in zip(sentence.words, changed.words, strict=True)
            for name in FIELDS
        )

    def around(self, parse: Callable[[Sentence], Sentence], sentence: Sentence) -> Sentence:
        """Parse with the corrected tags held fixed, and then attach the tokens as corrected.

        The tags are marked as the model's guesses afterwards, since nobody has checked them here.
        """
        tagged, guessed = self._tagged(sentence)
        parsed = parse(tagged)
        for id, cell in guessed:
            _guess(parsed.words[id - 1], cell)
        return self.attached(parsed)

    def _tagged(self, sentence: Sentence) -> tuple[Sentence, list[tuple[int, Cell]]]:
        tagged, guessed = sentence.copy(), []
        for id, word, name, _ in _members(tagged):
            cells = open_tags(word)
            for cell in sorted(cells, key=lambda cell: cell != Cell.UPOS):
                example = self._tags.get((name, cell))
                is_settled = Cell.UPOS not in cells or (id, Cell.UPOS) in guessed
                if not example or (is_settled and example.upos != word.upos):
                    continue
                if value := _value_for(word, example, cell):
                    setattr(word, FIELDS[cell], value)
                    word.credit([cell], Author.PERSON)
                    guessed.append((id, cell))
        return tagged, guessed

    def attached(self, sentence: Sentence) -> Sentence:
        """Change, in place, the model's arcs of the classes' tokens."""
        for id, word, name, outside in _members(sentence):
            is_given = any(word.authors[cell] in (Author.PERSON, Author.TOOL) for cell in ARC)
            if (
                name not in self._arcs
                or is_given
                or not word.head
                or _is_in_clause(word, outside=outside)
            ):
                continue
            relation, under_root, follows = self._arcs[name]
            heads = sentence.heads
            head = word.head
            if under_root and ROOT in heads:
                head = heads.index(ROOT) + 1
            elif follows and id > 1 and id not in heads_above(heads, id - 1):
                head = id - 1
            move_arc(word, head, relation, enhanced=is_enhanced(sentence))
            _guess(word, Cell.DEPREL)
        return sentence


def _members(sentence: Sentence) -> Iterator[tuple[int, Word, str, bool]]:
    """Yield the ID, word and class of each token that is annotated by its class.

    The last value says whether it stands before or after the text, and not inside it.
    """
    names = [
        token_class(word.form) or ("RT" if word.form == "RT" else "") for word in sentence.words
    ]
    ordinary = [id for id, name in enumerate(names, 1) if not name]
    for id, (word, name) in enumerate(zip(sentence.words, names, strict=True), 1):
        outside = not (ordinary and ordinary[0] < id < ordinary[-1])
        if name in _PICTURES or (outside and name in _CLASSES):
            yield id, word, name, outside


def _is_in_clause(word: Word, outside: bool) -> bool:
    if word.checked and (word.head == ROOT or word.deprel.partition(":")[0] in _IN_CLAUSE):
        return True
    return not outside and word.authors[Cell.UPOS] == Author.PERSON and word.upos in _CONTENT_TAGS


def _knows_better(model: "Model", name: str, sentence: Sentence) -> bool:
    """Return whether the model has learnt this correction, among many examples of the class."""
    known = model.builder.conventions.classes.get(name)
    return bool(known and known.examples and not known.relations and model.has_learnt(sentence))


def _value_for(word: Word, example: Word, cell: Cell) -> str | None:
    if cell != Cell.LEMMA or word.form == example.form:
        return str(getattr(example, FIELDS[cell]))
    rules = (rule for rule in _LEMMA_RULES if rule(example.form) == example.lemma)
    return next((rule(word.form) for rule in rules), None)


def _guess(word: Word, cell: Cell) -> None:
    word.credit([cell], Author.MODEL)
    word.confidences = (*word.confidences[:cell], _CONFIDENCE, *word.confidences[cell + 1 :])
