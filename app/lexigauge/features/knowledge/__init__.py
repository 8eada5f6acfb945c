"""Who knows which word in which sentence, and ability read from learner vectors."""
