from workbench.treebank.sentence import Sentence, Word


def random_heads(dice, size, near=False):
    """The heads of a tree whose arcs may cross. `near` makes that rarer."""
    order, heads = dice.sample(range(1, size + 1), size), [0] * size
    for place, word in enumerate(order[1:], 1):
        nearest = min(order[:place], key=lambda head: abs(head - word))
        heads[word - 1] = nearest if near and dice.random() < 0.85 else dice.choice(order[:place])
    return heads


def with_random_arcs(dice):
    """Random words, with some arcs of a random tree."""
    return Sentence(
        [
            Word(
                dice.choice("a-?"),
                upos=dice.choice(["NOUN", "X", "_"]),
                head=dice.choice([head, None]),
            )
            for head in random_heads(dice, dice.randint(1, 14))
        ]
    )
