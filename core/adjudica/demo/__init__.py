"""Sample sessions on made-up text."""
