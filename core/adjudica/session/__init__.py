"""The queue, verdicts, review and exchange that every kind of task shares."""
