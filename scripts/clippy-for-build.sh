#!/usr/bin/env bash
# Makes `cargo build` lint the workspace's crates instead of compiling them.
#
# `cargo clippy` would check hundreds of dependencies that the next step must then compile anyway.
# This way Cargo compiles them once, and both steps use the result.
set -euo pipefail

arguments=()
for argument; do
  case $argument in
    # As with `cargo clippy`, a crate of the workspace gives only its metadata.
    --emit=*) argument=--emit=dep-info,metadata ;;
    closplan_*=*.rlib) argument=${argument%.rlib}.rmeta ;;
  esac
  arguments+=("$argument")
done

exec clippy-driver "${arguments[@]}" -D warnings
