"""Estimates, intervals and tests, with no knowledge of sessions."""
