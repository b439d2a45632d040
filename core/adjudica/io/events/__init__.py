"""Reading events of any kind, from a known format or by the user's own paths."""
