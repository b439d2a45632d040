"""Durable files: checksummed lines, journals and TinyDB on top of them."""
