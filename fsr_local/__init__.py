"""Deep research on a laptop, with every sentence checked against its source."""
