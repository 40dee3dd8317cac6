"""The parts of the bin: what is in it, putting it back, and erasing it."""
