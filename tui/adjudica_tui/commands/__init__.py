"""One module a command. Each imports the library when it runs, so that judging starts fast."""
