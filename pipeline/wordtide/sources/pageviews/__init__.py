"""Wikipedia page views, which make the source `views`."""
