# shellcheck shell=bash
# dev: package [PYTEST ARGS]        builds the .deb and the image's files from a clone of HEAD,
# dev:                              installs the .deb (as root), delivers with both, and purges it
source "$(dirname "$0")/lib/common.sh"

as_root=()
((EUID == 0)) || as_root=(sudo)
if [[ -e /usr/bin/hookfleet || -e /etc/hookfleet ]] || getent passwd hookfleet >/dev/null; then
    die "hookfleet is installed on this machine, and this would remove it"
fi

finish() {
    "${as_root[@]}" dpkg --purge hookfleet >&2
    if getent passwd hookfleet >/dev/null; then
        "${as_root[@]}" userdel hookfleet
    fi
    rm -rf "$work"
    services_release
}

need_build_tools
need_packages dpkg-dev file git man-db systemd
need_venv
need_conda compose docker-compose
need_conda kerberos krb5

work=$(mktemp -d)
chmod 755 "$work" # the tests run what is in it as another user
trap finish EXIT
git clone -q "$ROOT" "$work/clone"

say "building the .deb"
cmake -S "$work/clone" -B "$work/clone/build" -G Ninja --log-level=WARNING >&2
cmake --build "$work/clone/build" >&2
(cd "$work/clone/build" && cpack -B "$work/deb" >&2)
say "running the Dockerfile's build steps"
(cd "$work/clone" && git ls-files -zci --exclude-from=.dockerignore | xargs -0 rm)
"$work/clone/packaging/image/build.sh" "$work/image" >&2

# Nothing that is installed may depend on the sources or on the build folder.
rm -rf "$work/clone" "$work/deb/_CPack_Packages"
"${as_root[@]}" dpkg --install "$work"/deb/*.deb >&2

services_acquire
HOOKFLEET_PACKAGES=$work "$VENV/bin/pytest" -o testpaths=tests/package "$@"
mkdir -p build
cp "$work"/deb/*.deb build/
say "the package is $(echo build/*.deb)"
