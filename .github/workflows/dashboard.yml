name: dashboard

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency: dashboard

jobs:
  benchmark:
    runs-on: ubuntu-latest
    timeout-minutes: 180
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      # Each run adds to the results of the one before.
      - uses: actions/cache@v4
        with:
          path: .asv/results
          key: asv-results-${{ github.run_id }}
          restore-keys: asv-results-
      # Runners have a new host name each time, and asv would start a new line for each.
      - run: pipx run asv machine --machine github --os Linux --arch x86_64
      - run: make dashboard COMMITS=3 ARGS=--skip-existing-commits
      - uses: actions/upload-pages-artifact@v3
        with:
          path: .asv/html

  publish:
    needs: benchmark
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@v4
