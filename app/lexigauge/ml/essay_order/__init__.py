"""Which of a learner's essays came first: one score per essay, or a classifier over pairs."""
