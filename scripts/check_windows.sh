#!/bin/sh
# Run the product on Windows Python under Wine, without Pango: the demos, verify, sign, email and qualify.
# It needs micromamba, openssl, and Debian's wine, wine64 and binutils-mingw-w64-x86-64.
set -eu
checkout=$(pwd)
tools=$checkout/.tools/windows
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
export WINEPREFIX="$tools/prefix" WINEDEBUG=-all WINEDLLOVERRIDES='ucrtbase=n,b;winedbg.exe=d;mscoree,mshtml='

if [ ! -e "$tools/ready" ]; then
    CONDA_OVERRIDE_WIN=10 micromamba create --quiet --yes --prefix "$tools/python" --platform win-64 -c conda-forge python=3.12
    wineboot --init
    wine winecfg -v win10
    # Wine 8 aborts when Python asks WMI for the system's name, and Python can do without.
    rm -f "$tools/python/DLLs/_wmi.pyd"
    # Wheels built with Rust ask for a source of random numbers that Wine 8 has only under an older name.
    printf 'LIBRARY bcryptprimitives\nEXPORTS\nProcessPrng = advapi32.SystemFunction036\n' >"$work/random.def"
    x86_64-w64-mingw32-as -o "$work/empty.o" </dev/null
    x86_64-w64-mingw32-ld --shared -e 0 -o "$WINEPREFIX/drive_c/windows/system32/bcryptprimitives.dll" "$work/empty.o" "$work/random.def"
    touch "$tools/ready"
fi

# Unlike pip, uv can choose the packages for another system.
.venv/bin/python -m pip install --quiet --disable-pip-version-check --upgrade --target "$tools/uv" uv
.venv/bin/python -m build --wheel --outdir "$work/dist" . >"$work/build.log" 2>&1 || { cat "$work/build.log"; exit 1; }
"$tools/uv/bin/uv" pip install --quiet --python .venv/bin/python --python-platform windows --python-version 3.12 --only-binary :all: \
    --target "$tools/python/Lib/site-packages" --reinstall-package rocaudit -c requirements.txt "$(ls "$work"/dist/*.whl)[sign]"

WINEPATH=$(winepath -w "$tools/python/Library/bin")
export WINEPATH ROCAUDIT_KEY_PASSWORD=secret
cd "$work"

rocaudit() {
    echo "> rocaudit $*"
    # Python under Wine needs a pipe for its output.
    said=$(wine "$tools/python/python.exe" -m rocaudit "$@" </dev/null 2>&1) || { printf '%s\n' "$said"; exit 1; }
    printf '%s\n' "$said" | tail -n 1
}

for profile in general clinical credit; do
    rocaudit demo --profile "$profile" --format html,docx,xlsx,figures --out "$profile"
    rocaudit verify "$profile"
done
# A PDF has to come from here.
"$checkout/.venv/bin/rocaudit" demo --out signed 2>/dev/null
rocaudit verify signed --data "$checkout/src/rocaudit/demo/simulated_readmissions.csv"
openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=Author -keyout key.pem -out author.pem 2>/dev/null
openssl pkcs12 -export -inkey key.pem -in author.pem -passout env:ROCAUDIT_KEY_PASSWORD -out author.p12
rocaudit sign signed --key author.p12 --meaning authored --accept-unproved
rocaudit verify signed --trust author.pem
rocaudit email signed --to qa@example.org --out signed.eml
rocaudit qualify --format html --out qualification
