"""One module for each format of span annotations."""
