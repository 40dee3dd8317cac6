"""The Team tab deals batches, and takes them in again."""
