"""A bank's item parameters: the job that estimates them, and what is read from them."""
