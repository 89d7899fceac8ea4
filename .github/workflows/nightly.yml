name: nightly

on:
  schedule:
    - cron: "17 2 * * *"
  workflow_dispatch:
    inputs:
      seed:
        description: A seed to repeat. By default, a fresh one.

permissions:
  contents: read

jobs:
  deep:
    runs-on: ubuntu-latest
    timeout-minutes: 180
    env:
      # Every run has a new id, and the id stays beside the run's log.
      SEED: ${{ inputs.seed || github.run_id }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - run: make verify ARGS="--profile deep --seed $SEED --junit build/deep.xml --report build/deep.html"
      - name: Cross-check the answers of other libraries
        if: ${{ !cancelled() }}
        shell: bash
        run: make --silent peers ARGS="--seed $SEED" | tee -a "$GITHUB_STEP_SUMMARY"
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: deep
          path: build/deep.*
