# shellcheck shell=bash
# Builds and serves the release bundle.

build_site() {
  use_rust
  use_wasm_tools
  heading "Release build"
  run_trunk build
  note "The site is in $ROOT/dist"
}

serve_site() {
  local port=${PORT:-8080} pattern='^[1-9][0-9]{0,4}$'
  if ! [[ $port =~ $pattern && $port -le 65535 ]]; then
    fail "PORT must be a number from 1 to 65535, not \"$port\"."
  fi
  # Trunk would find this out only after the build.
  if (: <"/dev/tcp/127.0.0.1/$port") 2>/dev/null; then
    fail "Port $port is in use." "Choose another: PORT=$((port % 65535 + 1)) ./run"
  fi

  use_rust
  use_wasm_tools
  heading "Building, then serving at http://127.0.0.1:$port/ (Ctrl-C stops)"
  # A folder of its own, so that serving never rewrites a dist/ under test.
  mkdir -p "$ROOT/target/served"
  run_trunk serve --dist "$ROOT/target/served" --address 127.0.0.1 --port "$port" \
    --serve-base / --no-spa --no-autoreload --disable-address-lookup
}

run_trunk() {
  cd "$ROOT" || return
  # Offline, Trunk takes the tools on PATH and downloads none of its own. It
  # passes the flag on to cargo, so the crates are fetched first.
  cargo fetch --locked
  # Trunk would link the workers one after the other.
  cargo build --locked --release --target "$WASM_TARGET" -p closplan-app --bin worker --bin sheets
  # Trunk rejects the customary NO_COLOR=1.
  if [[ -n ${NO_COLOR:-} ]]; then export NO_COLOR=true; else unset NO_COLOR; fi
  trunk "$@" --release --locked --offline --skip-version-check
}
