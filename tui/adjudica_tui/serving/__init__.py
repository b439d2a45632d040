"""The judges' screens in a browser. Only `adjudica serve` and its processes import this."""
