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
          # An old Ubuntu, so that the binary asks for an old glibc.
          - { os: ubuntu-22.04, target: x86_64-unknown-linux-gnu }
          - { os: ubuntu-22.04-arm, target: aarch64-unknown-linux-gnu }
          - { os: macos-latest, target: aarch64-apple-darwin }
          - { os: macos-15-intel, target: x86_64-apple-darwin }
          - { os: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.os }}
    env:
      NAME: sitetape-${{ github.ref_name }}-${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: rustup update stable --no-self-update
      - run: cargo install --locked --no-track --profile dist --path . --root "$NAME" --target-dir target
      - name: Try the binary, and check that it has the tag's version
        run: |
          "$NAME/bin/sitetape" assert cassettes/shop.cassette --min-ari 100
          [[ $("$NAME/bin/sitetape" --version) == "sitetape ${GITHUB_REF_NAME#v}" ]]
      - name: Pack it with its completions
        run: |
          mkdir "$NAME/completions"
          for shell in bash fish powershell zsh; do
            "$NAME/bin/sitetape" completions "$shell" >"$NAME/completions/$shell"
          done
          cp README.md LICENSE-* "$NAME"
          tar -czf "$NAME.tar.gz" "$NAME"
      - name: Build the wheel and the npm packages around the same build
        run: |
          pipx run --spec "$(grep '^maturin==' packages/requirements.txt)" maturin build --profile dist --out dist
          npm ci --prefix packages --ignore-scripts
          node packages/npm/pack.mjs "$(echo "$NAME"/bin/sitetape*)" dist
          mv "$NAME.tar.gz" dist
      - name: Try the wheel and the npm packages
        run: |
          pipx run --spec dist/*.whl sitetape assert cassettes/shop.cassette --min-ari 100
          npm install --prefix "$RUNNER_TEMP/project" --offline --ignore-scripts ./dist/*.tgz
          "$RUNNER_TEMP/project/node_modules/.bin/sitetape" assert cassettes/shop.cassette --min-ari 100
      - name: Keep one copy of the launcher's package, which is the same on every platform
        if: matrix.target != 'x86_64-unknown-linux-gnu'
        run: rm "dist/sitetape-${GITHUB_REF_NAME#v}.tgz"
      - uses: actions/upload-artifact@v5
        with:
          name: ${{ matrix.target }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v6
        with:
          merge-multiple: true
      - run: sha256sum -- *.tar.gz *.whl *.tgz >SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
