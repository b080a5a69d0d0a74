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
            run: checks/link && CMAKE_PREFIX_PATH=$HOME/entt checks/c && checks/c-encounter
          - name: "C#"
            install: |
              "$CONDA/bin/conda" create -y -p "$HOME/dotnet" --override-channels -c conda-forge dotnet-sdk=8
            run: DOTNET_ROOT=$HOME/dotnet/lib/dotnet PATH=$HOME/dotnet/lib/dotnet:$PATH checks/csharp
          - name: Bevy
            run: checks/bevy
          - name: cross-compiled C and C++
            install: |
              sudo apt-get update && sudo apt-get install -y wine g++-mingw-w64-x86-64-posix g++-i686-linux-gnu
              "$CONDA/bin/conda" create -y -p "$HOME/entt" --override-channels -c conda-forge entt
              rustup component add rust-src
            run: CMAKE_PREFIX_PATH=$HOME/entt checks/cross
          - name: platforms
            install: |
              sudo apt-get update && sudo apt-get install -y qemu-user gcc-aarch64-linux-gnu libc6-dev-arm64-cross
              rustup component add rust-src
              "$CONDA/bin/conda" create -y -p "$HOME/node" --override-channels -c conda-forge nodejs=26
            run: PATH=$HOME/node/bin:$PATH checks/platforms && checks/tsan
    env:
      RUSTUP_TOOLCHAIN: "1.100"
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile default
      - if: matrix.install
        run: ${{ matrix.install }}
      - run: ${{ matrix.run }}

  native:
    name: ${{ matrix.platform.target }}, shared ${{ matrix.shared }}
    runs-on: ${{ matrix.platform.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        shared: ["OFF", "ON"]
        platform:
          - { os: windows-2025, target: x86_64-pc-windows-msvc, options: -A x64 }
          - { os: windows-2025, target: i686-pc-windows-msvc, options: -A Win32 }
          - { os: macos-15, target: aarch64-apple-darwin, options: -G Xcode }
    defaults:
      run:
        shell: bash
    env:
      RUSTUP_TOOLCHAIN: "1.100"
      OPTIONS: ${{ matrix.platform.options }}
      SHARED: ${{ matrix.shared }}
      TARGET: ${{ matrix.platform.target }}
    steps:
      - uses: actions/checkout@v7
      - uses: actions/checkout@v7
        with: { repository: skypjack/entt, ref: v3.16.0, path: target/entt }
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - name: Install EnTT and the library, then build and run the examples and tests
        run: |
          read -ra options <<< "$OPTIONS"
          build() { # SOURCE NAME OPTIONS...
            cmake "${options[@]}" -S "$1" -B "target/cmake/$2" -DCMAKE_INSTALL_PREFIX="$PWD/target/installed" "${@:3}"
            cmake --build "target/cmake/$2" --config Release
            cmake --install "target/cmake/$2" --config Release
          }
          build target/entt entt -DENTT_INSTALL=ON
          build . library -DBUILD_SHARED_LIBS="$SHARED" -DCOMBAT_TOKENS_RUST_TARGET="$TARGET"
          build ffi/tests/cpp tests
          ctest --test-dir target/cmake/tests --build-config Release --output-on-failure --no-tests=error
      - name: It defines only ct_*
        run: |
          if [[ $RUNNER_OS == macOS ]]; then
            names=$(nm -gUj target/installed/lib/libcombat_tokens_ffi.*)
          elif [[ $SHARED == ON ]]; then
            names=$(llvm-readobj --coff-exports target/installed/bin/combat_tokens_ffi.dll | sed -n 's/^ *Name: //p')
          else
            names=$(llvm-nm -gj --defined-only target/installed/lib/combat_tokens_ffi.lib)
          fi
          names=$(tr -d '\r' <<< "$names")
          grep -qxE '_?ct_tick' <<< "$names"
          # Besides the names of archive members, MSVC's constants are let through: each is named by its value.
          if grep -vE '^_?ct_|^$|:$|^__(real|xmm)@' <<< "$names"; then exit 1; fi
