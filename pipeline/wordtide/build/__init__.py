"""From staged Parquet to a checked and published database."""
