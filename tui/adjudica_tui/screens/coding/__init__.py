"""Coding from scratch, on the span editor."""
