"""These are the labels of the steps that teach the model something without making a tree gold."""

from workbench.treebank.layers import Layer

CHECKS = {layer: f"Check the {layer}" for layer in Layer}
ANSWER = "Answer a question"
