# The checks of .ci/run that need no public test files, and release binaries.
name: CI

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 --component clippy,rustfmt && rustup default 1.95
      - run: cargo fmt --check
      - run: cargo clippy --all-targets -- -D warnings
      - run: cargo test
      - name: Lint and type-check the Python
        run: |
          python3 -m venv "$RUNNER_TEMP/python"
          export PATH="$RUNNER_TEMP/python/bin:$PATH"
          pip install --requirement .ci/requirements.txt
          ruff check && ruff format --check
          git ls-files -z '*.py' | xargs -0 mypy --strict
      - uses: EmbarkStudios/cargo-deny-action@v2
        with:
          command: check licenses

  build:
    strategy:
      matrix:
        runner: [ubuntu-22.04, ubuntu-22.04-arm]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install 1.95 && rustup default 1.95
      - run: cargo build --release --locked
      - uses: actions/upload-artifact@v4
        with:
          name: mailkeep-${{ runner.arch }}
          path: target/release/mailkeep
