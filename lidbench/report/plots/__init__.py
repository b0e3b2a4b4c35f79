"""Figures. Each function takes scores or cells, and returns a matplotlib figure."""
