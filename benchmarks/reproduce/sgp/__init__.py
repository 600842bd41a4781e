"""The palimpsest paper: Jampour, Mohammed and Gippert (2024)."""
