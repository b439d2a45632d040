"""What a report is made of, and its file formats."""
