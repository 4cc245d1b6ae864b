#!/bin/sh
# Installs the Debian packages that a job needs and that are missing, saying which.
# Usage: install-packages.sh JOB...
set -eu

packages_for() {
    case $1 in
    build) echo gcc libc6-dev libstdc++-12-dev cmake ninja-build zlib1g-dev libxxhash-dev libjansson-dev \
        libcadical-dev libutf8proc-dev libcsv-dev libcmocka-dev ;;
    test) echo git python3 python3-pytest python3-jsonschema iverilog berkeley-abc yosys chromium parallel \
        pkg-config dpkg-dev file man-db ;;
    lint) echo git clang-format clang-tidy libomp-dev black flake8 mypy python3-pytest ;;
    bench) echo python3 iverilog ;;
    package) echo dpkg-dev file ;;
    fuzz) echo clang libclang-rt-dev libomp-dev ;;
    *) echo "install-packages.sh: unknown job '$1'" >&2 && exit 2 ;;
    esac
}

if ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian; install the equivalents of: $(for job; do packages_for "$job"; done | xargs)" >&2
    exit 0
fi

missing=
for job; do
    packages=$(packages_for "$job")
    for package in $packages; do
        dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null | grep -qx installed ||
            missing="$missing $package"
    done
done
[ -n "$missing" ] || exit 0

echo "Installing missing Debian packages:$missing"
as_root=
[ "$(id -u)" = 0 ] || as_root=sudo
$as_root apt-get update -qq
$as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $missing >/dev/null
