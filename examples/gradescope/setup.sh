#!/usr/bin/env bash
# Gradescope runs this once, as root, to build its image. The zip holds this folder's files, lab.toml, and either a
# guessd executable or its source package, as docs/grading.md says.
set -euo pipefail
cargo=$(command -v cargo || true)
PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin # Only what every user can run.
cd "${AUTOGRADER:-/autograder}/source"

fail() {
    echo "$1" >&2
    exit 1
}

packages=()
command -v python3 >/dev/null || packages+=(python3)
command -v c++ >/dev/null || packages+=(build-essential)
command -v javac >/dev/null || packages+=(default-jdk-headless)
[[ -f /usr/include/openssl/ssl.h ]] || packages+=(libssl-dev)
# command -v node >/dev/null || packages+=(nodejs)
[[ -f guessd || -n $cargo ]] || packages+=(curl ca-certificates)
if ((${#packages[@]})); then
    apt-get update -qq
    # The default of Ubuntu 22.04 is Java 11, which has no records or text blocks.
    if apt-cache show openjdk-21-jdk-headless &>/dev/null; then
        packages=("${packages[@]/default-jdk/openjdk-21-jdk}")
    fi
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}"
fi

if [[ ! -f guessd ]]; then
    crates=(guessd-*.crate)
    [[ -f ${crates[0]} ]] || fail "The zip needs a guessd executable, or the guessd-VERSION.crate of cargo package."
    build=$(mktemp -d)
    trap 'rm -rf "$build"' EXIT
    if [[ -z $cargo ]]; then
        # The distribution's Rust is too old.
        export RUSTUP_HOME=$build/rustup CARGO_HOME=$build/cargo
        curl --proto '=https' -fsS https://sh.rustup.rs | sh -s -- -y --profile minimal --no-modify-path
        cargo=$CARGO_HOME/bin/cargo
    fi
    tar -xzf "${crates[0]}" -C "$build"
    PATH=${cargo%/*}:$PATH "$cargo" install --locked --path "$build/${crates[0]%.crate}" --root "$build"
    cp "$build/bin/guessd" .
fi

chmod +x guessd # A zip may lose the permission.
./guessd --version ||
    fail "This guessd is not for Linux on $(uname -m). Put its source package in the zip in its place."

# A mistake in the tasks should stop the build, not every submission. Status 2 means that nothing could be judged.
sides=0
for side in client server; do
    said=$(./guessd check lab.toml --side $side -- true "{port}" 2>&1) || (($? == 1)) || continue
    ((++sides))
done
((sides)) || fail "$said"
if ((sides == 2)) && grep -q '^SIDE = ""' grade.py; then
    fail "The lab has tasks for a client and for a server, so set SIDE in grade.py."
fi
