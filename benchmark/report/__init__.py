"""The leaderboard and its renderings."""
