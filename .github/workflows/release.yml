name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  build:
    strategy:
      matrix:
        include:
          # In manylinux the binary asks for no more than glibc 2.28, which is also the least that the runner's Node needs.
          - { os: ubuntu-24.04, target: x86_64-unknown-linux-gnu, container: quay.io/pypa/manylinux_2_28_x86_64 }
          - { os: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, container: quay.io/pypa/manylinux_2_28_aarch64 }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    container: ${{ matrix.container }}
    env:
      NAME: sitetape-${{ github.ref_name }}-${{ matrix.target }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - name: Get Rust and Python in manylinux
        if: matrix.container
        run: |
          curl --proto =https --fail --silent --show-error https://sh.rustup.rs | sh -s -- -y --profile minimal
          printf '%s\n' "$HOME/.cargo/bin" /opt/python/cp313-cp313/bin >>"$GITHUB_PATH"
      - if: ${{ !matrix.container }}
        uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: rustup update stable --no-self-update
      - name: Build the wheel, and with it the binary
        run: |
          python -m pip install "$(grep '^maturin==' packages/requirements.txt | tr -d '\r')"
          python -m maturin build --profile dist --out dist
      - name: Pack the binary with its completions
        run: |
          mkdir -p dist "$NAME/bin" "$NAME/completions"
          if [[ $RUNNER_OS == Windows ]]; then program=sitetape.exe; else program=sitetape; fi
          cp "target/dist/$program" "$NAME/bin"
          [[ $("$NAME/bin/$program" --version) == "sitetape ${GITHUB_REF_NAME#v}" ]] || exit 1
          for shell in bash fish powershell zsh; do
            "$NAME/bin/$program" completions "$shell" >"$NAME/completions/$shell"
          done
          cp README.md LICENSE-* "$NAME"
          tar -czf "dist/$NAME.tar.gz" "$NAME"
      - name: Try the wheel
        run: |
          python -m pip install --no-index dist/*.whl
          python -m sitetape assert cassettes/shop.cassette --min-ari 100
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.target }}
          path: dist

  gather:
    needs: build
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v8
        with:
          pattern: "*-*-*"
          path: dist
          merge-multiple: true
      - run: npm ci --prefix packages --ignore-scripts
      - name: Pack the npm package, and write what the action reads
        run: |
          for archive in dist/*.tar.gz; do tar -xzf "$archive"; done
          node packages/npm/pack.mjs dist \
            "linux-x64=sitetape-$GITHUB_REF_NAME-x86_64-unknown-linux-gnu/bin/sitetape" \
            "linux-arm64=sitetape-$GITHUB_REF_NAME-aarch64-unknown-linux-gnu/bin/sitetape" \
            "darwin-x64=sitetape-$GITHUB_REF_NAME-x86_64-apple-darwin/bin/sitetape" \
            "darwin-arm64=sitetape-$GITHUB_REF_NAME-aarch64-apple-darwin/bin/sitetape" \
            "win32-x64=sitetape-$GITHUB_REF_NAME-x86_64-pc-windows-msvc/bin/sitetape.exe"
          node packages/action/main.mjs source-hash >dist/SOURCE_HASH
          cd dist
          sha256sum -- sitetape-* >SHA256SUMS
      - uses: actions/upload-artifact@v7
        with:
          name: release
          path: dist
          overwrite: true

  try-npm:
    needs: gather
    strategy:
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: release
          path: dist
      - name: Try the npm package
        run: |
          echo '{}' >package.json
          npm install --offline --save-dev ./dist/*.tgz
          npm ci --offline
          [[ $(npx --offline sitetape --version) == "sitetape ${GITHUB_REF_NAME#v}" ]] || exit 1

  publish:
    needs: try-npm
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          name: release
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
