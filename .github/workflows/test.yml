name: Test

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Allow the user namespaces that isolate the tests, and add the system's programs
        if: runner.os == 'Linux'
        run: |
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
          sudo apt-get update
          sudo apt-get install --yes --no-install-recommends libnotify-bin openssh-server prometheus
      - name: Test on Linux
        if: runner.os == 'Linux'
        run: scripts/test
      # With CI=true a missing tool is a failure, and macOS has no bubblewrap, systemd or D-Bus.
      - name: Test on macOS
        if: runner.os == 'macOS'
        run: CI=false scripts/test
