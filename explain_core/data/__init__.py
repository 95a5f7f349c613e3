"""Tables, their columns, and the observations that questions are about."""
