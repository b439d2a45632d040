"""Commands that are filled in and run on a screen, from the home screen or the dashboard."""
