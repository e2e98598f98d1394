# Sourced by the other scripts, which set $root to the checkout.

find_python() {
    for python in python3 python3.14 python3.13 python3.12 python3.11 python; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            return 0
        fi
    done
    echo "Garrison needs Python 3.11 or newer, and none is on PATH. Install one, then run this again." >&2
    exit 2
}

# Debian and Ubuntu ship the part of venv that provides pip as a package of its own.
ensure_venv_module() {
    "$python" -c 'import ensurepip' 2>/dev/null && return 0
    package=$("$python" -c 'import sys; print("python%d.%d-venv" % sys.version_info[:2])')
    if [ "$(id -u)" = 0 ] && command -v apt-get >/dev/null; then
        apt-get update -qq && apt-get install -y -qq "$package"
    else
        echo "$python cannot make a virtual environment. Run 'sudo apt install $package', then this again." >&2
        exit 2
    fi
}

# ensure_venv NAME: make .tools/NAME hold pins/NAME.txt and this checkout. Stdout stays clean for --json.
ensure_venv() {
    venv="$root/.tools/$1"
    wanted="$root $(cat "$root/pins/$1.txt" "$root/pyproject.toml" | cksum)"
    if [ -x "$venv/bin/python" ] && [ "$(cat "$venv/installed" 2>/dev/null)" = "$wanted" ]; then
        return 0
    fi
    find_python
    echo "Setting up $venv ..." >&2
    ensure_venv_module >&2
    "$python" -m venv --clear "$venv" >&2
    "$venv/bin/python" -m pip install --quiet --disable-pip-version-check --no-deps \
        --requirement "$root/pins/$1.txt" --editable "$root" >&2
    echo "$wanted" >"$venv/installed"
}
