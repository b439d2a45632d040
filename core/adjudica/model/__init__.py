"""The values that all packages share, such as documents, events and estimates. None does I/O."""
