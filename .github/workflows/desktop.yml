name: Tests and desktop app

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

jobs:
  test:
    name: Tests on ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15]
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24
      - name: Install the sandbox
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y bubblewrap socat
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: npm test
      - name: Run the real agents against a scripted model
        if: ${{ !cancelled() }}
        run: npm run test:long -- agents
      - name: Grade the sample's reference with the system's own python3
        if: ${{ !cancelled() }}
        working-directory: /
        run: |
          cutpoint=(env -i PATH=/usr/bin:/bin "HOME=$RUNNER_TEMP" "$(command -v node)" "$GITHUB_WORKSPACE/out/main/cli.js")
          "${cutpoint[@]}" doctor
          "${cutpoint[@]}" sample --out "$RUNNER_TEMP/sample-task"
          "${cutpoint[@]}" grade "$RUNNER_TEMP/sample-task" :reference

  package:
    name: ${{ matrix.os }}
    runs-on: ${{ matrix.os }}
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, macos-15, windows-2025]
    env:
      CSC_IDENTITY_AUTO_DISCOVERY: 'false'
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-node@v5
        with:
          node-version: 24

      # On Linux and macOS the app is started from / with a bare PATH, and grades the sample's reference.
      - name: Package and open the window, on Linux
        if: runner.os == 'Linux'
        run: |
          npm run dist -- "-c.extraMetadata.homepage=$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
          sudo apt-get update
          sudo apt-get install -y xvfb bubblewrap socat ./dist/*.deb
          sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
          xvfb-run -a npm run smoke -- /opt/Cutpoint/cutpoint-desktop
      - name: Package and open the window, on macOS
        if: runner.os == 'macOS'
        run: |
          npm run dist -- -c.mac.identity=-
          npm run smoke -- dist/mac-arm64/Cutpoint.app/Contents/MacOS/Cutpoint
        env:
          # There is no certificate to give away, and without this a pull request's build is not signed at all.
          CSC_FOR_PULL_REQUEST: 'true'
      - name: Package and open the window, on Windows
        if: runner.os == 'Windows'
        shell: bash
        run: |
          npm run dist
          npm run smoke -- dist/win-unpacked/Cutpoint.exe

      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: cutpoint-${{ runner.os }}
          path: |
            dist/cutpoint-*
            test-results/window.png
