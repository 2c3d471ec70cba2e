# shellcheck shell=bash
# dev: check [--all] [STEP...]      what CI runs, in three queues side by side. The steps current,
# dev:                              chart and package run only if their inputs have changed
# dev:     --all                    those too, whatever has changed
source "$(dirname "$0")/lib/common.sh"
source tools/lib/changes.sh

# The first two queues mostly wait for servers. The third only computes, in the time that they leave.
QUEUES=("test current" "chaos chart package" "lint fuzz")
LOGS=$HOOKFLEET_DEV_DIR/check

step_test() { ./dev test; }
step_current() { ./dev test --current --pgbouncer && ./dev chaos --current scaling; }
step_chaos() { ./dev chaos; }
step_chart() { ./dev chart; }
step_package() { ./dev package; }
step_lint() { nice ./dev lint; }
step_fuzz() { nice ./dev fuzz; }

# Prints the paths that the step depends on beyond what the other steps test.
inputs_of() {
    case $1 in
    current)
        git grep -lE '\b(rd_kafka|curl)_[a-z_]+\(' -- '*.c'
        echo common/db '*.sql' tools/services/pgbouncer.py
        ;;
    chart) echo charts tests/chart tools/chart.sh common/process/settings.c common/kafka cli/commands.c ;;
    package) echo packaging tests/package tools/package.sh cmake Dockerfile .dockerignore compose.yaml ;;
    *) return 1 ;;
    esac
    echo CMakeLists.txt tools/lib
}

is_wanted() {
    local inputs
    if ((${#named[@]})); then
        [[ " ${named[*]} " == *" $1 "* ]]
    elif [[ -z $all ]] && inputs=$(inputs_of "$1"); then
        read -rd '' -a inputs <<<"$inputs" || true
        have_changed "${inputs[@]}"
    fi
}

run_queue() {
    local step began verdict
    for step; do
        began=$SECONDS verdict=skipped
        if is_wanted "$step"; then
            "step_$step" >"$LOGS/$step.log" 2>&1 && verdict=passed || verdict=FAILED
        fi
        printf '%-8s %-8s %4d s\n' "$step" "$verdict" $((SECONDS - began)) | tee -a "$LOGS/summary"
    done
}

all='' named=()
for argument; do
    if [[ $argument == --all ]]; then
        all=1
    elif [[ " ${QUEUES[*]} " == *" $argument "* ]]; then
        named+=("$argument")
    else
        die "there is no step '$argument'; choose from ${QUEUES[*]}"
    fi
done

rm -rf "$LOGS"
mkdir -p "$LOGS"
trap services_release EXIT
need_packages ccache # the release and the package share most objects with build/
need_build_tools
need_test_tools
need_lint_tools
services_acquire
say "set up in $SECONDS s; each step's output goes to $LOGS"

for queue in "${QUEUES[@]}"; do
    read -ra steps <<<"$queue"
    run_queue "${steps[@]}" &
done
wait

mapfile -t failed < <(awk '$2 == "FAILED" { print $1 }' "$LOGS/summary")
for step in "${failed[@]}"; do
    printf '\n===== %s =====\n' "$step"
    cat "$LOGS/$step.log"
done
read -ra steps <<<"${QUEUES[*]}"
(($(wc -l <"$LOGS/summary") == ${#steps[@]})) || die "a queue ended early"
((${#failed[@]} == 0)) || die "failed: ${failed[*]}"
say "passed in $SECONDS s"
