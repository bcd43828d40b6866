"""Which rows count, and how files line up."""
