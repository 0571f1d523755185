"""What Python programs call. The command line is a thin layer over the same steps."""
