"""What learners can read, and what to teach them next."""
