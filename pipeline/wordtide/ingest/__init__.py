"""Bringing dumps into the warehouse as staged Parquet, and taking them out again."""
