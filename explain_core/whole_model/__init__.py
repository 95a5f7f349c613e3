"""The model over all reference rows: its weak spots, and how it compares with others."""
