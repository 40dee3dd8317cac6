"""A transition parser with a small neural network, after Parsito (Straka et al. 2015)."""
