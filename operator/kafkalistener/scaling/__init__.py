"""Snapshots in, a size and its reason out. Nothing here does I/O or reads a clock."""
