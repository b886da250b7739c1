name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    strategy:
      matrix:
        include:
          - { runner: ubuntu-22.04, name: linux-x86_64, program: assetscope }
          - { runner: windows-latest, name: windows-x86_64, program: assetscope.exe }
          - { runner: macos-latest, name: macos-arm64, program: assetscope }
    runs-on: ${{ matrix.runner }}
    defaults:
      run:
        shell: bash
    env:
      PACKAGE: assetscope-${{ github.ref_name }}-${{ matrix.name }}
      PROGRAM: target/release/${{ matrix.program }}
    steps:
      - uses: actions/checkout@v4
      - run: rustup toolchain install stable --profile minimal --no-self-update
      - run: cargo +stable build --release --locked
      - name: Check and export the demo
        run: |
          "$PROGRAM" check demo:
          "$PROGRAM" export demo: -o demo-export
      - name: Pack
        run: |
          mkdir "$PACKAGE" dist
          cp -r "$PROGRAM" README.md LICENSE-* docs "$PACKAGE"
          if [ "$RUNNER_OS" = Linux ]; then
            cp assets/assetscope.desktop "$PACKAGE"
            cp assets/icon.png "$PACKAGE/assetscope.png"
          fi
          if [ "$RUNNER_OS" = Windows ]; then
            7z a "dist/$PACKAGE.zip" "$PACKAGE"
          else
            tar czf "dist/$PACKAGE.tar.gz" "$PACKAGE"
          fi
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.name }}
          path: dist

  publish:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          merge-multiple: true
      - run: sha256sum assetscope-* > SHA256SUMS
      - run: gh release create "$GITHUB_REF_NAME" --repo "$GITHUB_REPOSITORY" --draft --generate-notes ./*
        env:
          GH_TOKEN: ${{ github.token }}
