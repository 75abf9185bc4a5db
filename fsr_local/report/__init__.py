"""Claims, their check, and the report that cites them."""
