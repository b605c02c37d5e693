name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  every-check:
    runs-on: ubuntu-latest
    # The script installs Debian's packages. The image has the oldest Rust that Cargo.toml allows.
    container: rust:1.95-bookworm
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup component add clippy rustfmt
      - run: .ci/run

  other-systems:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup update stable --no-self-update
      - run: cargo test --locked

  action:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - run: rustup update stable --no-self-update
      - uses: ./
        with:
          site: samples/brochure
          args: --expect=llms-txt=pass
          comment: "false"
