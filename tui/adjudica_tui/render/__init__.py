"""Report blocks drawn for a terminal."""
