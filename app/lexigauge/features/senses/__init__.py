"""Typical against atypical senses: the analyses of the learner-token paper, on any bank that pairs them."""
