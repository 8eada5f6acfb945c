"""Essay order: accuracy, the recipes side by side, speed, and the shipped weights."""
