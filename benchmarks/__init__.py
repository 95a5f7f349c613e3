"""Studies that measure Paribus. They print tables, and are not tests."""
