"""The bootstrapping loop: select, label, add, retrain, score."""
