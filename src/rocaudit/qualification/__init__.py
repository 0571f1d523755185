"""Evidence that this installation reproduces worked examples."""
