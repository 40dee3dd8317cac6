"""The tabs that score a system: Parser errors and Compare."""
