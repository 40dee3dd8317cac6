"""Making proposals keep to UD's rules, and avoid what the user has forbidden.

| Module | Does |
|---|---|
| `step.py` | holds the two steps of the pipeline |
| `rules.py` | states UD's rules, under the names that its validator gives them |
| `auxiliaries.py` | reads UD's lists of each language's auxiliaries and copulas |
| `tables.py` | turns trees into tables for the kernels, and finds the rules that they break |
| `imposed.py` | learns from the user's trees which rules to impose |
| `choices.py` | gathers a model's probabilities for what else each word could be |
| `lemmas.py` | finds a listed lemma for an auxiliary |
| `repairing.py` | mends the proposals that break a rule |
| `avoiding.py` | changes a proposal until none of the user's patterns matches |
| `relevance.py`, `analyses.py` | tell that search which cells to try, and which other tags |
| `offers.py` | weighs the heads and relations that the Editor offers by the same rules |
"""
