"""The commands, a file per topic. Each reads its options, calls the layers below, and prints."""
