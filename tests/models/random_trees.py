from workbench.treebank.sentence import Sentence, Word


def random_heads(rng, size, near=False):
    """The heads of a tree whose arcs may cross. `near` makes that rarer."""
    order, heads = rng.sample(range(1, size + 1), size), [0] * size
    for place, word in enumerate(order[1:], 1):
        nearest = min(order[:place], key=lambda head: abs(head - word))
        heads[word - 1] = nearest if near and rng.random() < 0.85 else rng.choice(order[:place])
    return heads


def with_random_arcs(rng):
    """Random words, with some arcs of a random tree."""
    return Sentence(
        [
            Word(
                rng.choice("a-?"),
                upos=rng.choice(["NOUN", "X", "_"]),
                head=rng.choice([head, None]),
            )
            for head in random_heads(rng, rng.randint(1, 14))
        ]
    )
