"""Fetching files from a server, whatever their format."""
