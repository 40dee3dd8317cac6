"""Decoders and marginals over tables of arcs, and the tree CRF."""
