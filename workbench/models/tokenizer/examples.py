"""Trees as the tokenizer learns from them: letters, and the pieces that those make."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from workbench.models.arrays import Array
from workbench.models.tokenizer.letters import CUT, JOINED, UNCUT, Letters
from workbench.models.tokenizer.pieces import Piece, pieces_of
from workbench.models.tokenizer.rules import Post, by_rules
from workbench.treebank.sentence import Sentence


@dataclass(frozen=True)
class Examples:
    posts: list[Post]
    letters: Letters
    pieces: list[Piece]
    #: The first and end rows of each piece.
    first: Array
    end: Array
    #: What the trees make of each gap.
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
        return cls([post for post, _ in posts], letters, pieces, first, end, cuts)
