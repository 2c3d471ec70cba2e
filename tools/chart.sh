# shellcheck shell=bash
# dev: chart [PYTEST ARGS]          lints the Helm chart, installs and upgrades it on a real
# dev:                              kube-apiserver, and runs its pods as local processes
source "$(dirname "$0")/lib/common.sh"

need_packages curl jq
need_venv
need_conda helm kubernetes-helm
need_conda kubernetes kubernetes-server etcd
build_sanitized

trap services_release EXIT
services_acquire
HOOKFLEET_BIN=$ROOT/build-san/hookfleet "$VENV/bin/pytest" -n 2 -o testpaths=tests/chart "$@"
