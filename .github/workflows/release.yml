name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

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
          - { runner: ubuntu-24.04, target: x86_64-unknown-linux-musl }
          - { runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-musl }
          - { runner: macos-latest, target: aarch64-apple-darwin }
          # Rosetta runs it, since GitHub's Intel Macs are retiring.
          - { runner: macos-latest, target: x86_64-apple-darwin }
          - { runner: windows-latest, target: x86_64-pc-windows-msvc }
    runs-on: ${{ matrix.runner }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup update --no-self-update stable && rustup default stable && rustup target add wasm32-wasip2
      - run: dist/build --target ${{ matrix.target }}
      - name: Unpack the npm package, which every platform has
        run: tar -xf target/dist/*.tgz && echo HOOKBOX=package/bin/hookbox >>"$GITHUB_ENV"
      - name: See the guard stop a command
        run: |
          "$HOOKBOX" try --json 'git reset --hard' >decision.json || true
          jq -e '.decision | (.verdict == "ask" or .verdict == "deny") and (.reason | contains("[git-discard]"))' decision.json
      - name: See that the tag is the version
        if: github.ref_type == 'tag'
        run: test "$("$HOOKBOX" --version)" = "hookbox ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.target }}
          path: target/dist/*
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v4
        with:
          path: built
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          mkdir release
          # Both Linux jobs make the source archive, and one copy is enough. One formula serves all platforms.
          rm built/aarch64-unknown-linux-musl/hookbox-source-* built/*/hookbox.rb
          cp built/*/* release
          dist/formula release "${GITHUB_REF_NAME#v}" "$GITHUB_SERVER_URL/$GH_REPO/releases/download/$GITHUB_REF_NAME"
          cd release
          sha256sum -- * >../SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes -- * ../SHA256SUMS
