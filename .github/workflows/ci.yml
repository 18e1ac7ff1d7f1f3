# The stages of .ci/run that need no public test files, and release binaries.
name: CI

on:
  push:
  pull_request:

permissions:
  contents: read

env:
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --component clippy,rustfmt
      - run: .ci/run python_packages lint unit

  release:
    strategy:
      matrix:
        # The oldest runners, so that the binaries need no newer C library than users have.
        runner: [ubuntu-22.04, ubuntu-22.04-arm]
    runs-on: ${{ matrix.runner }}
    env:
      MAILKEEP_CI_DIR: /tmp/mailkeep-ci
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN"
      - run: .ci/run installation
      # An artifact does not keep the right to execute.
      - run: tar -czf mailkeep.tar.gz LICENSE-* -C "$MAILKEEP_CI_DIR/installed/bin" mailkeep
      - uses: actions/upload-artifact@v4
        with:
          name: mailkeep-linux-${{ runner.arch }}
          path: mailkeep.tar.gz
