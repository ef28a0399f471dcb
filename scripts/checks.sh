# shellcheck shell=bash
# The checks. The first failure stops the run.

use_check_tools() {
  use_rust
  use_wasm_tools
  use_shellcheck
  use_node
  use_node_packages
}

run_all_checks() {
  # Everything is installed first, so a missing tool shows before the long builds.
  use_check_tools
  use_browser
  cd "$ROOT" || return
  cargo fetch --locked

  # Incremental compilation only slows a build that starts from nothing, as CI's does.
  export CARGO_INCREMENTAL=0

  forget_earlier_steps
  trap report_steps EXIT

  check_style
  # Each side has stretches that use only one core. They build in different
  # folders, so neither waits for Cargo's lock. The native side gives way, with
  # `nice`, because its tests can use every core at the end and the other side can't.
  side_by_side check_native check_webassembly
  # The browser tests run alone, since they have time limits. They always get
  # the site just built, whatever the caller has set.
  CLOSPLAN_DIST=$ROOT/dist step "Browser tests" run_browser_tests --forbid-only

  heading "All checks passed"
}

check_style() {
  step "Rust formatting" cargo fmt --all --check
  step "ShellCheck" shellcheck --external-sources run .ci/run scripts/*.sh
  step "ESLint" eslint --config tests/eslint.config.js --max-warnings 0 .
  step "JavaScript types, page" tsc --project tests/tsconfig.json
  step "JavaScript types, workers" tsc --project tests/tsconfig.workers.json
}

check_native() {
  local packages=(--workspace --exclude closplan-app)
  # The WebAssembly side keeps the other CPU busy, and one unit is less work than several.
  local one_unit=(--config profile.dev.package.closplan-core.codegen-units=1)

  step "Clippy, native" lint nice cargo build --locked "${packages[@]}" --all-targets \
    --features closplan-fuzz/guided

  local -x RUSTC_WORKSPACE_WRAPPER=$ROOT/scripts/rustc-for-tests.sh
  step "Native test build" nice cargo test --locked "${packages[@]}" "${one_unit[@]}" --no-run
  step "Native tests" nice cargo test --locked "${packages[@]}" "${one_unit[@]}"
}

check_webassembly() {
  # With the release build's profile and packages, these steps share its dependencies,
  # and the parity test runs the very core that the site ships.
  local like_the_site=(--release --target "$WASM_TARGET" -p closplan-app -p closplan-core)

  step "Clippy, WebAssembly" lint cargo build --locked "${like_the_site[@]}" --bins --test parity
  step "Release build" build_site
  step "Parity test, WebAssembly" cargo test --locked "${like_the_site[@]}" --test parity
}

# lint COMMAND...
# Runs a Cargo build that compiles the dependencies, and gives the workspace's own crates to Clippy.
lint() {
  RUSTC_WORKSPACE_WRAPPER=$ROOT/scripts/clippy-for-build.sh "$@"
}

run_browser_tests() {
  local site=${CLOSPLAN_DIST:-$ROOT/dist}
  [[ $site == /* ]] || site=$PWD/$site
  [[ -f $site/index.html ]] || fail "There is no built site in $site." "Run ./run build first."

  use_node
  use_node_packages
  use_browser
  heading "Browser tests"
  CLOSPLAN_DIST=$site playwright test --config "$ROOT/tests/browser/playwright.config.js" "$@"
}
