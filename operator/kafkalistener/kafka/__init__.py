"""Client settings, and reading a group into a snapshot."""
