"""The report of an event study."""
