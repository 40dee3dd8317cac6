from itertools import product

from workbench.treebank.tree import heads_above, in_cycles, tree_fault


def test_heads_above_and_cycles_for_every_choice_of_four_heads():
    for heads in product([None, 0, 1, 2, 3, 4], repeat=4):
        cyclic = set()
        for word in range(1, 5):
            path, above = [word], []
            while path[-1] and (head := heads[path[-1] - 1]) is not None:
                above.append(head)
                if head in path:
                    break
                path.append(head)
            assert heads_above(heads, word) == above
            cyclic |= {word} & set(above)
        assert in_cycles(heads) == cyclic
        assert bool(tree_fault(heads)) == (bool(cyclic) or heads.count(0) > 1)
