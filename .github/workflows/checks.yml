name: checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    name: ${{ matrix.name }}
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        include:
          - name: test
            run: cargo test --locked
          - name: lint
            run: |
              cargo fmt --all --check
              cargo check --locked --lib --package combat-tokens
              cargo clippy --locked --workspace --all-targets --all-features -- -D warnings
          - name: package
            run: checks/package
          - name: races
            run: checks/loom && checks/planted && checks/threads
          - name: fuzz
            install: cargo install cargo-fuzz --locked
            run: checks/fuzz
          - name: C and C++
            install: |
              sudo apt-get update && sudo apt-get install -y valgrind
              "$CONDA/bin/conda" create -y -p "$HOME/entt" --override-channels -c conda-forge entt
            run: checks/link && CMAKE_PREFIX_PATH=$HOME/entt checks/c
          - name: platforms
            toolchain: "1.93"
            install: |
              sudo apt-get update && sudo apt-get install -y qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
              rustup component add rust-src
              rustup target add wasm32-unknown-unknown aarch64-unknown-linux-gnu
            run: checks/platforms && checks/tsan
    env:
      RUSTUP_TOOLCHAIN: ${{ matrix.toolchain || '1.95' }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile default
      - if: matrix.install
        run: ${{ matrix.install }}
      - run: ${{ matrix.run }}
