name: Test and build

on:
  push:
    branches: [main]
    tags: ["v*"]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

env:
  PYTHONUTF8: "1"

jobs:
  linux-tests:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: bash .ci/run

  # The tests listen to Debian's game music, which the other systems cannot install.
  test-music:
    runs-on: ubuntu-24.04
    container: debian:12
    timeout-minutes: 15
    steps:
      - run: |
          apt-get update
          apt-get download wesnoth-1.16-music fretsonfire-songs-sectoid fretsonfire-songs-muldjord
          for package in *.deb; do dpkg-deb --extract "$package" unpacked; done
      - uses: actions/upload-artifact@v7
        with:
          name: test-music
          path: unpacked/usr/share/games
          compression-level: 0
          retention-days: 1

  tests:
    needs: test-music
    strategy:
      fail-fast: false
      matrix:
        include:
          - system: windows-2025
            ffmpeg: choco install --no-progress ffmpeg
          - system: macos-15
            # Homebrew's plain ffmpeg lacks encoders that the tests use.
            ffmpeg: brew install ffmpeg-full && echo "$(brew --prefix ffmpeg-full)/bin" >> "$GITHUB_PATH"
    runs-on: ${{ matrix.system }}
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/download-artifact@v7
        with:
          name: test-music
          path: ${{ runner.temp }}/games
      - run: ${{ matrix.ffmpeg }}
      - run: python packaging/bootstrap.py test
        env:
          QBD_TEST_MUSIC: ${{ runner.temp }}/games

  windows-installer:
    runs-on: ubuntu-24.04
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v3
      - run: python packaging/bootstrap.py windows-installer
      - uses: actions/upload-artifact@v7
        with:
          name: windows-installer
          path: dist/*-Setup.exe
          compression-level: 0
          if-no-files-found: error

  windows-self-test:
    needs: windows-installer
    runs-on: windows-2025
    timeout-minutes: 20
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: windows-installer
      - name: Install, self-test and uninstall
        shell: pwsh
        env:
          HF_HUB_OFFLINE: "1"
        run: |
          $program = "$env:LOCALAPPDATA\Programs\QBD"
          $setup = Start-Process (Get-Item *-Setup.exe).FullName /S -Wait -PassThru
          if ($setup.ExitCode) { throw "The installer failed." }
          & "$program\bin\qbd.exe" self-test
          if ($LASTEXITCODE) { throw "The self-test failed." }
          Start-Process "$program\Uninstall.exe" /S -Wait
          if (Test-Path "$program\QBD.exe") { throw "The uninstaller failed." }

  macos-app:
    runs-on: macos-15
    timeout-minutes: 90
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Import the signing certificate, if there is one
        if: github.event_name != 'pull_request'
        env:
          MACOS_CERTIFICATE: ${{ secrets.MACOS_CERTIFICATE }}
          MACOS_CERTIFICATE_PASSWORD: ${{ secrets.MACOS_CERTIFICATE_PASSWORD }}
        run: |
          if [[ -n $MACOS_CERTIFICATE ]]; then
            identity=$(bash packaging/bundle/import_certificate.sh)
            echo "QBD_SIGNING_IDENTITY=$identity" >> "$GITHUB_ENV"
          fi
      - name: Build, self-test, sign and notarise
        env:
          APPLE_ID: ${{ secrets.APPLE_ID }}
          APPLE_TEAM_ID: ${{ secrets.APPLE_TEAM_ID }}
          APPLE_APP_PASSWORD: ${{ secrets.APPLE_APP_PASSWORD }}
        run: python packaging/bootstrap.py bundle
      - uses: actions/upload-artifact@v7
        with:
          name: macos-app
          path: dist/*.dmg
          compression-level: 0
          if-no-files-found: error
