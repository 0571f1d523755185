"""The facts of a report: estimates, what they are of, and the catalogue that names them."""
