"""Trees as the tokenizer learns from them: letters, and the pieces that those make."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from workbench.models.arrays import Array
from workbench.models.tokenizer.letters import CUT, INSIDE, JOINED, UNCUT, Letters, letter_readings
from workbench.models.tokenizer.pieces import TreePiece, pieces_of
from workbench.models.tokenizer.rules import SplitPost, by_rules
from workbench.treebank.knowledge.writing import USUAL_WRITING, Writing
from workbench.treebank.sentence import Sentence


@dataclass(frozen=True)
class Examples:
    """The posts of some trees, and how the trees cut them."""

    posts: list[SplitPost]
    letters: Letters
    pieces: list[TreePiece]
    #: [piece] Each piece has this first row and this end row.
    first: Array
    end: Array
    #: [row] The trees make each gap UNCUT, JOINED or CUT.
    cuts: Array
    #: [row] At these gaps the trees cut a token only because the writer left out a space. That
    #: says nothing of where the language's words end.
    mended: Array

    @classmethod
    def of(
        cls,
        trees: Iterable[Sentence],
        writing: Writing = USUAL_WRITING,
        one_apostrophe: bool = True,
    ) -> "Examples":
        texts = map(pieces_of, trees)
        posts = [(by_rules(text, writing.marks), pieces) for text, pieces in texts if pieces]
        posts = [(post, pieces) for post, pieces in posts if post.fits]
        letters = Letters([post for post, _ in posts], letter_readings(writing, one_apostrophe))
        pieces = [piece for _, own in posts for piece in own]
        origins = np.repeat(letters.origins[:-1], [len(own) for _, own in posts])
        starts = origins + np.array([piece.start for piece in pieces], int)
        bounds = np.append(np.searchsorted(letters.offsets, starts), len(letters) - 1)
        # A piece that is only an optional mark has no row.
        kept = np.flatnonzero(np.diff(bounds))
        pieces = [pieces[place] for place in kept]
        first, end = bounds[kept], bounds[kept + 1]
        cuts = np.full(len(letters), UNCUT)
        cuts[end] = [JOINED if piece.joined else CUT for piece in pieces]
        cuts[letters.starts] = CUT
        mended = np.zeros(len(letters), bool)
        mended[end] = [piece.lacks_space for piece in pieces]
        return cls(
            posts=[post for post, _ in posts],
            letters=letters,
            pieces=pieces,
            first=first,
            end=end,
            cuts=cuts,
            mended=mended & (letters.gaps == INSIDE),
        )
