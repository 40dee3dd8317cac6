"""The optional pretrained encoder. It runs in a process of its own: see `process`."""
