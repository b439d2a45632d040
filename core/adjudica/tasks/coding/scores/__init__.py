"""What coders have found, and how far they agree."""
