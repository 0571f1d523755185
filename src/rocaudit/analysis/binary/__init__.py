"""The analyses of two classes."""
