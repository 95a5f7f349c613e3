"""Which changes to an observation are plausible, and which of them would change the decision."""
