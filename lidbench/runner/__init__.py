"""Run the grid: each cell runs in a process of its own, and its result goes to the store."""
