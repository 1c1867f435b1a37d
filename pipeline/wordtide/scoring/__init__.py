"""The steps of the score stage: from staged Parquet to the tables of one build."""
