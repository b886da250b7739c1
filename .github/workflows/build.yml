name: Build

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  build:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { runner: ubuntu-24.04, name: linux-x86_64, program: assetscope }
          - { runner: windows-latest, name: windows-x86_64, program: assetscope.exe }
          - { runner: macos-latest, name: macos-arm64, program: assetscope }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      PACKAGE: assetscope-${{ github.ref_type == 'tag' && github.ref_name || github.sha }}-${{ matrix.name }}
      PROGRAM: target/release/${{ matrix.program }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install stable --profile minimal --no-self-update
      - run: cargo +stable build --release --locked
      - name: Check, export and edit the demo
        run: |
          "$PROGRAM" check demo:
          "$PROGRAM" export demo: -o demo-export
          "$PROGRAM" edit demo:/kohan/unit.tgr --value '#header.hotspot.x' 20 -o demo-export/edited.tgr
      - name: Check that the Visual C++ runtime is not needed
        if: runner.os == 'Windows'
        run: if grep -qiE 'vcruntime[0-9_]+\.dll' "$PROGRAM"; then exit 1; fi
      - run: scripts/package "$PACKAGE"
      - uses: actions/upload-artifact@v7
        with:
          name: ${{ matrix.name }}
          path: dist

  test:
    strategy:
      fail-fast: false
      matrix:
        runner: [windows-latest, macos-latest]
    runs-on: ${{ matrix.runner }}
    steps:
      - uses: actions/checkout@v5
      - run: rustup toolchain install stable --profile minimal --no-self-update
      - run: cargo +stable test --locked --test cli

  publish:
    needs: build
    if: startsWith(github.ref, 'refs/tags/v')
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v8
        with:
          merge-multiple: true
      - run: sha256sum assetscope-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
