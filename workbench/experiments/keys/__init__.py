"""A simulated linguist builds trees with the Editor's commands, and her keys are counted."""
