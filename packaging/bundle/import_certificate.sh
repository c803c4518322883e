#!/usr/bin/env bash
# For a hosted runner: puts MACOS_CERTIFICATE (a .p12 file in base64) in a keychain of its own,
# and prints the signing identity.
set -euo pipefail
keychain=$RUNNER_TEMP/signing.keychain-db
certificate=$RUNNER_TEMP/certificate.p12
password=$(uuidgen)
trap 'rm -f "$certificate"' EXIT

base64 --decode <<<"$MACOS_CERTIFICATE" >"$certificate"
{
    security create-keychain -p "$password" "$keychain"
    security set-keychain-settings -t 7200 "$keychain"
    security unlock-keychain -p "$password" "$keychain"
    security import "$certificate" -k "$keychain" -f pkcs12 -P "$MACOS_CERTIFICATE_PASSWORD" \
        -T /usr/bin/codesign
    security set-key-partition-list -S apple-tool:,apple: -k "$password" "$keychain"
    security list-keychains -d user -s "$keychain" login.keychain
} >/dev/null
security find-identity -v -p codesigning "$keychain" |
    awk '/Developer ID Application/ && !found { print $2; found = 1 } END { exit !found }'
