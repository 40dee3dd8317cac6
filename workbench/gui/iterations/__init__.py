"""The Iterations panel has bootstrapping runs, the silver treebank and the learning curve."""
