"""From documents to the items of a coding session."""
