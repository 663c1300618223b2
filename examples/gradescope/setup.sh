#!/usr/bin/env bash
# Gradescope runs this once, as root, to build its image. The zip holds this file, run_autograder, lab.toml,
# and a guessd executable that was built as docs/grading.md says.
set -euo pipefail
PATH=/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin # Only what every user can run.
source=${AUTOGRADER:-/autograder}/source

packages=()
command -v python3 >/dev/null || packages+=(python3)
command -v cc >/dev/null || packages+=(build-essential)
command -v javac >/dev/null || packages+=(default-jdk-headless)
if ((${#packages[@]})); then
    apt-get update -qq
    DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}"
fi

# A zip may lose the permission. A mistake in the lab should stop the build, not every submission.
chmod +x "$source/guessd"
"$source/guessd" lab check "$source/lab.toml"
