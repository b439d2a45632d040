"""One reader for each form that span annotations come in. Each of them yields `Sheet`s."""
