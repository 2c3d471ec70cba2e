# shellcheck shell=bash
# dev: screenshots [DIR]            remakes docs/images/console.png; with DIR, fills that with every
# dev:                              view of the console instead: light, dark and at phone width
source "$(dirname "$0")/lib/common.sh"

need_test_tools
need_packages fonts-inter fonts-jetbrains-mono pngquant
build_sanitized
trap services_release EXIT
services_acquire
PYTHONPATH=.:tests "$VENV/bin/python" -m screenshots "$@"
