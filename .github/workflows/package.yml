# Builds the archive for a tag, and attaches it to a draft release.
name: package

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    # The oldest system that the archive is to run on.
    container: debian:12
    steps:
      - name: Install what the next steps need
        run: apt-get update -qq && apt-get install -qq --no-install-recommends bzip2 ca-certificates git
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - name: Let the build list the tracked source
        run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: scripts/setup build
      - run: scripts/package
      - name: Try the archive
        run: |
          mkdir /tmp/unpacked
          tar -xf dist/*.tar.gz -C /tmp/unpacked --strip-components=1
          /tmp/unpacked/bin/llvm-vulkan doctor
      - uses: actions/upload-artifact@v4
        with:
          name: archive
          path: dist/*.tar.gz
          if-no-files-found: error

  release:
    needs: build
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v4
        with:
          name: archive
      - name: Attach it, with its checksum
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: |
          sha256sum -- *.tar.gz >SHA256SUMS
          gh release create "$GITHUB_REF_NAME" --draft --verify-tag --title "$GITHUB_REF_NAME" --notes "" ./*.tar.gz SHA256SUMS
