"""Trees as the tokenizer learns from them: letters, and the pieces that those make."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from workbench.models.arrays import Array
from workbench.models.tokenizer.letters import CUT, JOINED, UNCUT, Letters
from workbench.models.tokenizer.pieces import TreePiece, pieces_of
from workbench.models.tokenizer.rules import SplitPost, by_rules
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

    @classmethod
    def of(cls, trees: Iterable[Sentence]) -> "Examples":
        posts = [(by_rules(text), pieces) for text, pieces in map(pieces_of, trees) if pieces]
        posts = [(post, pieces) for post, pieces in posts if post.fits]
        letters = Letters([post for post, _ in posts])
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
        return cls(
            posts=[post for post, _ in posts],
            letters=letters,
            pieces=pieces,
            first=first,
            end=end,
            cuts=cuts,
        )
