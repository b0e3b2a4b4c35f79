"""Turn stored cells into tables, figures and the leaderboard. Reports read the store alone."""
