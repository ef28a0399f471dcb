# shellcheck shell=bash
# Coverage-guided fuzzing of the readers, with libFuzzer and the pinned stable compiler.

readonly COVERAGE_FLAGS="-Cpasses=sancov-module -Cllvm-args=-sanitizer-coverage-level=3 \
-Cllvm-args=-sanitizer-coverage-inline-8bit-counters -Cllvm-args=-sanitizer-coverage-pc-table \
-Cllvm-args=-sanitizer-coverage-trace-compares"

# Arguments: the seconds for each reader, and the readers if not all of them.
fuzz_readers() {
  local seconds=$1 folder=${CARGO_TARGET_DIR:-$ROOT/target} host program names reader
  shift
  use_rust
  cd "$ROOT" || return
  host=$(rustc --print host-tuple)
  program=$folder/$host/fuzz/guided
  # With a target named, build scripts are left without the flags.
  RUSTFLAGS=$COVERAGE_FLAGS cargo build --locked --profile fuzz --target "$host" -p closplan-fuzz \
    --features guided,libfuzzer-sys/link_libfuzzer

  # Given no reader, the program lists them.
  names=${*:-$(READER='' "$program" || true)}
  for reader in $names; do
    heading "Fuzzing: $reader"
    mkdir -p "$folder/corpus/$reader"
    READER=$reader CORPUS=$folder/corpus/$reader "$program" "$folder/corpus/$reader" \
      -max_total_time="$seconds" -max_len=65536 -timeout=30 -artifact_prefix="$folder/corpus/$reader-"
  done
}
