"""Spans as a tag on each token."""
