"""The method: profiles, neighbours and local diagnostics. Usable in a notebook; never imports Dash."""
