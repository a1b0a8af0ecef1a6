name: Release bundles
on:
  push:
    tags: ["v*"]
  workflow_dispatch:
jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-22.04, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y $(python -c 'from diatomgui.app import DEBIAN_PACKAGES as names; print(names)')
      - run: python -m pip install . pyinstaller
      - run: pyinstaller --noconfirm packaging/diatomgui.spec
      - run: dist/diatomgui/diatomgui --version
      - run: tar -C dist -czf diatomgui-${{ runner.os }}.tar.gz .
      - uses: actions/upload-artifact@v4
        with:
          name: diatomgui-${{ runner.os }}
          path: diatomgui-${{ runner.os }}.tar.gz
