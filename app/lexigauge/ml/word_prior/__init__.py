"""The English word prior: how hard a word is, in the sense that its sentence gives it, before anyone has answered."""
