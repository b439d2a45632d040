"""Coding from scratch: people read documents, and mark events or labelled spans in them."""
