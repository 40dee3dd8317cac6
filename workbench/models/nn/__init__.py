"""The optimisers and layers that every model learns with."""
