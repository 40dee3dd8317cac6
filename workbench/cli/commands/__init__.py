"""Each topic has a file of commands, which read their options, call the layers below, and print."""
