"""Actors as a judge should see them, whichever system coded them."""
