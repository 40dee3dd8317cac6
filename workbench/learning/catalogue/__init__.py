"""What is offered for a language: treebanks of Universal Dependencies to borrow, and Best."""
