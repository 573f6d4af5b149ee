name: The README's commands

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  readme:
    strategy:
      fail-fast: false
      matrix:
        os: [windows-latest, macos-latest, ubuntu-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.13"
      - run: pip install uv
      - name: Build, gate and install the samples
        run: uv run doit
      - name: They have the committed bytes
        run: git diff --exit-code --stat
      - name: The tests
        if: ${{ !cancelled() }}
        run: uv run pytest
