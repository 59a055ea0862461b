"""The operator under a whole company's listeners."""
