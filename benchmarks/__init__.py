"""Speed, memory and simulation, each measured beside a baseline in the same run."""
