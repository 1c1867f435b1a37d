"""One self-contained HTML page for a build."""

DEFAULT_TERMS = 2000
# The scores of all pairs are held in memory while the page is made, and grow as the square.
MOST_TERMS = 5000
