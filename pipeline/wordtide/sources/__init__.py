"""Where counts come from: a folder for each format, and what the formats share."""
