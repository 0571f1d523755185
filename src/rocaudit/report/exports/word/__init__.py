"""report.docx, through python-docx."""
