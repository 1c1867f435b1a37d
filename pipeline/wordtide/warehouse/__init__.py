"""The warehouse folder: manifest, derived files, running sql/, publishing."""
