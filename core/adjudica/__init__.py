"""Blind human judgment of event extraction."""
