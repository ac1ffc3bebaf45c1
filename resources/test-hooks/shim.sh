#!/usr/bin/env bash
# Stands first on PATH as go, cargo, node and python, and hands over to the real one.
name=${0##*/} shims=${0%/*}
reports=$shims/../reports
real=$(PATH=${PATH//"$shims:"/} type -P "$name") || {
  echo "$name: command not found" >&2
  exit 127
}
set -o pipefail
# A version manager's own stand-in may look along PATH, and would find this one again.
[[ $real == */shims/* ]] && PATH=${PATH//"$shims:"/}

case $name in
  go)
    before=()
    [[ $1 == -C ]] && before=("$1" "$2") && shift 2
    [[ $1 == test ]] || exec "$real" "${before[@]}" "$@"
    before+=(test) && shift
    [[ $1 == -C ]] && before+=("$1" "$2") && shift 2
    PATH=${PATH//"$shims:"/} "$real" "${before[@]}" -json -count=1 "$@" | tee "$reports/$$.go"
    ;;
  cargo)
    before=()
    while [[ $1 == [+-]* ]]; do
      [[ $1 == -q || $1 == --quiet ]] || before+=("$1")
      shift
    done
    [[ $1 == test || $1 == t ]] || exec "$real" "${before[@]}" "$@"
    shift
    # These would take the tests' names out of the output, or mix the tests' own output into it.
    kept=()
    for word; do
      case $word in -q | --quiet | --nocapture | --no-capture | --no-fail-fast) ;; *) kept+=("$word") ;; esac
    done
    PATH=${PATH//"$shims:"/} "$real" "${before[@]}" test --no-fail-fast "${kept[@]}" 2>&1 | tee "$reports/$$.cargo"
    ;;
  node)
    # A script may have replaced the variable, as for jest's --experimental-vm-modules.
    [[ $NODE_OPTIONS == *"$CUTPOINT_NODE_OPTIONS"* ]] || export NODE_OPTIONS="$CUTPOINT_NODE_OPTIONS $NODE_OPTIONS"
    # Beside ours, a reporter of the project's needs a destination.
    [[ $CUTPOINT_NODE_OPTIONS && " $*" == *" --test-reporter"* ]] &&
      [[ " $*" != *" --test-reporter-destination"* ]] && set -- --test-reporter-destination=stdout "$@"
    exec "$real" "$@"
    ;;
  python*)
    [[ :$PYTHONPATH: == *":$shims:"* ]] || export PYTHONPATH=$shims${PYTHONPATH:+:$PYTHONPATH}
    exec "$real" "$@"
    ;;
esac
