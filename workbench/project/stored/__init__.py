"""This package stores what a project keeps beside its corpus.

- A *batch* (`batches.py`) is the sentences that were *dealt*, that is given, to one colleague.
- A *returned* tree (`returned.py`) is one that a colleague sent back.
- A *run* (`runs.py`) is a bootstrapping experiment, which adds trees and retrains in *iterations*.
  Its *student* is the parser being taught, and its *batch* is what it has asked the user to check.
- The *silver* treebank (`silver.py`) is the pool as a model parsed it, unchecked.
- The *study* (`study.py`) compares classifiers over a grid. Each *cell* is one set of settings.
"""
