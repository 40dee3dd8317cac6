"""The bootstrapping loop, cross-validation and the classifier study."""
