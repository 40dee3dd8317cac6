"""This package finds words and constructions, by Grew patterns or by plain words.

Start at `query.py`. A search runs over a *table* (`table.py`), which has many sentences laid end to
end, with a *row* for each word. Each sentence begins with an extra row, its *anchor*, which stands
for Grew's node 0 above the root. A *field* is a column, or one item of FEATS or MISC. A *link* is a
condition on two or more of a pattern's names, and a *key* is something to count matches by.
"""
