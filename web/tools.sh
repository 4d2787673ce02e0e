#!/usr/bin/env bash
# Sourced by `build` and `check`, from web/. Installs missing tools into a cache folder, and puts them on PATH.

tools=${KJINJA_WEB_TOOLS:-${XDG_CACHE_HOME:-$HOME/.cache}/kjinja-web}
wasm_target=wasm32-unknown-unknown

has() { command -v "$1" >/dev/null; }

fail() {
  echo "web: $*" >&2
  exit 1
}

# conda_forge FOLDER PROGRAM PACKAGE...: installs the packages, unless the program is there already.
conda_forge() {
  local prefix=$tools/$1 program=$2
  shift 2
  [ -x "$prefix/bin/$program" ] || micromamba create --quiet --yes --prefix "$prefix" --channel conda-forge "$@"
  PATH=$prefix/bin:$PATH
}

# cargo_tool FOLDER PROGRAM ARGUMENT...: the same, from source. Unoptimised, which is quicker overall.
cargo_tool() {
  local root=$tools/$1 program=$2
  shift 2
  [ -x "$root/bin/$program" ] || cargo install --debug --config profile.dev.debug=false --root "$root" "$@"
  PATH=$root/bin:$PATH
}

has cargo || fail "needs Rust: see https://rustup.rs"
has npm || fail "needs Node.js 20 or later, with npm"

# The program and the crate must be of one version.
bindgen_version=$(sed -n '/^name = "wasm-bindgen"$/{n;s/version = "\(.*\)"/\1/p;}' ../Cargo.lock)
if [ "$(wasm-bindgen --version 2>/dev/null)" != "wasm-bindgen $bindgen_version" ]; then
  cargo_tool "wasm-bindgen-$bindgen_version" wasm-bindgen \
    wasm-bindgen-cli --version "$bindgen_version" --no-default-features --bin wasm-bindgen
fi

if ! has wasm-pack; then
  if has micromamba; then
    conda_forge wasm-pack wasm-pack wasm-pack binaryen
  else
    cargo_tool wasm-pack wasm-pack wasm-pack
  fi
fi

if [ ! -d "$(rustc --print target-libdir --target $wasm_target)" ] && ! rustup target add $wasm_target; then
  has micromamba || fail "needs Rust's $wasm_target target, through rustup or through micromamba"
  conda_forge rust rustc rust=1.96.0 "rust-std-$wasm_target=1.96.0"
fi

[ node_modules/.package-lock.json -nt package-lock.json ] || npm ci --no-audit --no-fund --ignore-scripts

# A folder of its own, as this may be another compiler than the native build's.
export CARGO_TARGET_DIR=$PWD/../target/web
