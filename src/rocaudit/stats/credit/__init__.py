"""Back-tests, migration and stability of a rating system."""
