"""Tables in any format, read and written."""
