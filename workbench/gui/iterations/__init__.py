"""The Iterations panel: bootstrapping runs, the silver treebank and the learning curve."""
