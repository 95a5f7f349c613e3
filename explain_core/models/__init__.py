"""Everything that touches a fitted model."""
