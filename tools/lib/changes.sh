# shellcheck shell=bash
# Tells what has changed since the last commit that CI can be taken to have passed.

# $HOOKFLEET_CI_BASE; else where this branch left its upstream; else the commit before.
changes_base() {
    local fork
    if [[ -n ${HOOKFLEET_CI_BASE:-} ]]; then
        git rev-parse -q --verify "$HOOKFLEET_CI_BASE^{commit}"
    elif fork=$(git merge-base HEAD '@{upstream}' 2>/dev/null) && [[ $fork != "$(git rev-parse HEAD)" ]]; then
        echo "$fork"
    else
        git rev-parse -q --verify HEAD^
    fi
}

# have_changed PATH...: committed or not. Without a base to compare with, everything has.
have_changed() {
    local base
    base=$(changes_base) || return 0
    ! git diff --quiet "$base" -- "$@" || [[ -n $(git ls-files --others --exclude-standard -- "$@") ]]
}
