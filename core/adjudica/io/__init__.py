"""The only package that knows a file format, in both directions."""
