"""The one comparison: match rules, the assignment, and counts that add up.

`spans`, `events` and `criteria` say which two items may match, `assignment` pairs them, and
`counts` tallies the outcome by the unit that `units` chooses. `agreement` and `coders` apply that
to annotators.
"""
