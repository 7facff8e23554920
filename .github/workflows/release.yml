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
        # The oldest Linux images give the widest choice of C libraries.
        runner: [ubuntu-22.04, ubuntu-22.04-arm, macos-latest, windows-latest]
    runs-on: ${{ matrix.runner }}
    steps:
      - run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - run: rustup update --no-self-update stable && rustup default stable && rustup target add wasm32-wasip2
      - run: dist/build
      - name: See the guard stop a command
        run: |
          target/release/hookbox try --json 'git reset --hard' >decision.json || true
          jq -e '.decision | (.verdict == "ask" or .verdict == "deny") and (.reason | contains("[git-discard]"))' decision.json
      - name: See that the tag is the version
        if: github.ref_type == 'tag'
        run: test "$(target/release/hookbox --version)" = "hookbox ${GITHUB_REF_NAME#v}"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.runner }}
          path: target/dist/*
          if-no-files-found: error

  publish:
    if: github.ref_type == 'tag'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          path: built
      - name: Draft the release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          mkdir release
          # Both Linux jobs make the source archive, and one copy is enough.
          rm built/ubuntu-22.04-arm/hookbox-source-*
          cp built/*/* release
          cd release
          sha256sum -- * >../SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --generate-notes -- * ../SHA256SUMS
