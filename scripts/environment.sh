# Sourced by scripts/fsr and scripts/test, which set $root.

venv=$root/.venv
export FSR_MODELS="${FSR_MODELS:-$root/models}"

fail() {
    echo "$1" >&2
    exit 1
}

create_venv() {
    for python in ${PYTHON:+"$PYTHON"} python3 python3.14 python3.13 python3.12 python3.11; do
        if "$python" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null; then
            "$python" -I -m venv --clear "$venv" >&2 ||
                fail "Cannot create $venv. On Debian and Ubuntu, install python3-venv."
            return
        fi
    done
    fail "fsr needs Python 3.11 or newer. Install it, or set PYTHON to its path."
}

# set_up run|dev: installs into .venv, unless it was done for this very checkout and these dependencies.
set_up() {
    wanted="$root $(cat "$root/pyproject.toml" "$root/constraints.txt" | cksum)"
    if [ -x "$venv/bin/python" ] && [ "$(cat "$venv/installed-$1" 2>/dev/null)" = "$wanted" ]; then
        return
    fi
    echo "Installing into $venv. The first time, llama.cpp is compiled, which takes some minutes." >&2
    [ -x "$venv/bin/python" ] && [ -x "$venv/bin/pip" ] || create_venv
    package='.[export]'
    [ "$1" = run ] || package='.[dev]'
    rm -f "$venv/installed-run" "$venv/installed-dev"
    (
        cd "$root"
        # The library for images is not used.
        export CMAKE_ARGS="${CMAKE_ARGS--DLLAVA_BUILD=OFF}"
        export CMAKE_BUILD_PARALLEL_LEVEL="${CMAKE_BUILD_PARALLEL_LEVEL:-$(getconf _NPROCESSORS_ONLN)}"
        "$venv/bin/python" -m pip install --quiet --disable-pip-version-check \
            --constraint constraints.txt --editable "$package" </dev/null >&2
    ) || fail "The installation failed. It needs a connection and a C++ compiler; pip's reason is above."
    printf '%s\n' "$wanted" | tee "$venv/installed-run" >"$venv/installed-$1"
}
