"""The estimates of an event study."""
