"""Reader studies, in which both the readers and the cases are samples."""
