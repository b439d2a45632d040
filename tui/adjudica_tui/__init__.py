"""Adjudica's commands and screens."""
