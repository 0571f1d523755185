#!/bin/sh
# Build the wheel, install it in a new environment outside the checkout, and run every demo there.
# Then read a workbook, pandas frames and statistical files there, without pyarrow.
# Each demo's PDF is checked as PDF/A-2a and PDF/UA-1 if veraPDF is on the PATH.
set -eu
checkout=$(pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

.venv/bin/python -m build --outdir "$work/dist" . >"$work/build.log" 2>&1 || { cat "$work/build.log"; exit 1; }
.venv/bin/python -m venv "$work/env"
cd "$work"
env/bin/python -m pip install --quiet --disable-pip-version-check -c "$checkout/requirements.txt" dist/*.whl
for profile in general clinical credit readers survival; do
    env/bin/rocaudit demo --profile "$profile" --out "$profile"
    env/bin/rocaudit verify "$profile"
done
env/bin/rocaudit qualify --out qualification

# pyarrow comes only with the extras for DuckDB and Spark, so everything else must be read without it.
env/bin/python -m pip install --quiet --disable-pip-version-check -c "$checkout/requirements-dev.txt" pandas "$(ls dist/*.whl)[stat-files]"
env/bin/python "$checkout/scripts/read_without_pyarrow.py"

if command -v verapdf >/dev/null 2>&1; then
    for standard in 2a ua1; do
        verapdf --format text --verbose --flavour "$standard" ./*/*.pdf
    done
else
    echo "veraPDF is not on the PATH, so the PDFs were not checked."
fi
