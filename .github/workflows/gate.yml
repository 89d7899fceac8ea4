name: gate

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: gate-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  correctness:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.12", "3.13"]
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      # Ubuntu's AppArmor denies the user namespaces that Chromium's sandbox is built on.
      - run: sudo sysctl --ignore --write kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
      - run: make verify ARGS="--profile ci --junit build/verify.xml --report build/verify.html"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: verify-${{ matrix.python }}
          path: build/verify.*

  # Workers start, are watched and end in other ways there.
  other-systems:
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
          cache: pip
      - run: python -m pip install --editable . pytest pytest-xdist
      - run: python -m pytest --numprocesses auto tests/workers tests/test_jit_cache.py
      - run: smoothcheck verify
      - run: smoothcheck fuzz two-opt smoothcheck.problems.two_opt:solve --cases 200
      - run: smoothcheck measure two-opt --size 8,16 --search-evals 20 --report measure.html

  # The built package, with the oldest releases that pyproject.toml allows and none of the extras.
  lowest:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: python -m venv .venv
      - run: pipx run uv pip install --resolution lowest-direct .
      - run: .venv/bin/smoothcheck verify
      - run: .venv/bin/smoothcheck measure two-opt --size 8,16 --search-evals 20 --report measure.html
      - run: .venv/bin/pip install pytest
      - run: .venv/bin/pytest tests/cli tests/engine/test_findings.py tests/test_mps.py

  speed:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      # HEAD is the pull request merged into its base, so its first parent is that base.
      - run: make bench-gate BASE=HEAD~1
