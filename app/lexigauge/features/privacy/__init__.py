"""Everything that is stored about one learner, to hand to them."""
