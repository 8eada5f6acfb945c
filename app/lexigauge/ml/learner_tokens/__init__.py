"""Who knows which word in which sentence, from a vector per learner (Ehara 2022)."""
