"""Whether one prediction can be trusted: its neighbourhood, the four checks and the range."""
