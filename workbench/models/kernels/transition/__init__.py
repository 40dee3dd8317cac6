"""The transition engine: moves, oracles, features and greedy parsing."""
