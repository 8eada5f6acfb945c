"""Pages for learners, teachers and admins."""
