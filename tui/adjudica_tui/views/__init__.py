"""How each kind of item looks, and what its keys mean."""
