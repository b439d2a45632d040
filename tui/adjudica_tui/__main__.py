"""`python -m adjudica_tui`, by which the home screen runs the command that it prints."""

from adjudica_tui.cli import main

if __name__ == "__main__":
    main()
