"""Annotators' spans in pairs, the matchers, and agreement under them."""
