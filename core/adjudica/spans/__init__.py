"""Judging overlapping span pairs, and the matchers that imitate the judge."""
