"""The page: pure functions from results to Dash components."""
