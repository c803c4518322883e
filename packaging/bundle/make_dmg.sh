#!/usr/bin/env bash
# usage: make_dmg.sh APP DMG
# Signs the image if QBD_SIGNING_IDENTITY is set, and notarises it if APPLE_ID is set too.
set -euo pipefail
app=$1 dmg=$2
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

codesign --verify --deep --strict "$app"
ditto "$app" "$scratch/$(basename "$app")"
ln -s /Applications "$scratch/Applications"
# On hosted runners, hdiutil now and then finds its own new volume busy.
for tries_left in 2 1 0; do
    hdiutil create -volname QBD -srcfolder "$scratch" -fs HFS+ -format ULMO -ov "$dmg" && break
    [[ $tries_left -gt 0 ]] || exit 1
    sleep 10
done

if [[ -z ${QBD_SIGNING_IDENTITY:-} ]]; then
    echo "No signing identity: the app is signed ad hoc, and not notarised."
    exit
fi
codesign --sign "$QBD_SIGNING_IDENTITY" --timestamp "$dmg"
if [[ -z ${APPLE_ID:-} ]]; then
    echo "No Apple ID: the image is signed, but not notarised."
    exit
fi
xcrun notarytool submit "$dmg" --wait \
    --apple-id "$APPLE_ID" --team-id "$APPLE_TEAM_ID" --password "$APPLE_APP_PASSWORD"
# A rejected image has no ticket, so this fails then.
xcrun stapler staple "$dmg"
spctl --assess --type open --context context:primary-signature --verbose "$dmg"
