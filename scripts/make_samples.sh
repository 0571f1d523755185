#!/bin/sh
# Rebuild the samples in reports/ and the README's picture. The picture needs Poppler's pdftoppm.
set -eu
for profile in general clinical credit readers survival; do
    .venv/bin/rocaudit demo --profile "$profile" --out "reports/sample-$profile" --force
done
.venv/bin/python scripts/readme_picture.py
