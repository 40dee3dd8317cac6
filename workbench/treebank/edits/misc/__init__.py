"""This package keeps what MISC says true when words or sentences are split, merged or deleted.

What cannot be worked out is kept in a reminder, which the user sees as a problem of the tree.
"""
