"""The home screen: open a session, or make one."""
