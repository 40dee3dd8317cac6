"""The Team tab: dealing batches, and taking them in again."""
