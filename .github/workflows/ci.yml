name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ci-${{ github.ref }}
  cancel-in-progress: true

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Keep packages, programs and models between runs
        uses: actions/cache@v4
        with:
          path: |
            ~/.cache/remembot
            ~/.cache/uv
          key: ${{ runner.os }}-${{ hashFiles('uv.lock', 'bot/embedded/*.py') }}
      - run: .ci/run
