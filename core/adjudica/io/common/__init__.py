"""What format modules are given, hand back and have in common."""
