"""What teachers and front-ends read about a learner or a class."""
