"""This package writes a treebank as a Universal Dependencies (UD) release.

Start at `folder.py`. A tree is *published* if the release's folder has it already. A published
sentence is *held* if the project has no accepted tree of it, and then stays as it is unless the
user asks to *withdraw* it. A *gap* is something other than a tree's error that UD would refuse.
"""
