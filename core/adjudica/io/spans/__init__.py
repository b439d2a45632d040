"""Annotators' spans from any format, brought together."""
