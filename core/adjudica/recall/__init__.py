"""Recall of system events against human gold."""
