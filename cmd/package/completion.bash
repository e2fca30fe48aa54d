# shellcheck shell=bash
# Completion of fastbt for bash. Where it offers nothing, bash offers files.

_fastbt_options() {
    local report='--all-goroutines --brief --color --engine --full --long --no-args --past-main --raw --rules --short --thread --unwind'
    echo --help --version --verbose --debug-dir --sysroot --lib-dir --cache-dir --cache-size \
        --no-cache --no-debuginfod
    case $1 in
    addr2line) echo --exe --addresses --functions --inlines --demangle --pretty-print --basenames ;;
    capture) echo "$report" --spool --spool-size --samples --keep-environment --values --strings --time-limit --memory-limit ;;
    run) echo "$report" --json --perf-map --timeout --spool --spool-size --samples --keep-environment ;;
    compare | inspect) echo --json ;;
    symbolize) echo --exe --json --brief --long --short --rules ;;
    triage) echo --exe --json --long --rules ;;
    debug) echo "$report" --perf-map --pid ;;
    coredump) echo "$report" --json --perf-map --list --since --debug --interpreter ;;
    heap) echo --json --no-args --pid ;;
    index) echo --list --clear --system --beside --backtrace-only ;;
    slim) echo "$report" --output --pid --hold --keep-environment ;;
    watch) echo "$report" --keep-environment --values --strings --time-limit --memory-limit --burst --interval --cursor-file --once \
        --spool --spool-size --samples ;;
    *) echo "$report" --json --core --se --cd --directory --args -return-child-result -batch -batch-silent -ex -iex -x -ix \
        --interpreter --perf-map --pid --script --hold --samples --interval --folded ;;
    esac
}

_fastbt() {
    local word=$2 option=$3 choices=''
    # bash splits --color=never into three words.
    [[ $option != = ]] || option=${COMP_WORDS[COMP_CWORD - 2]}
    COMPREPLY=()
    case $option in
    -p | --pid) choices=$(cd /proc && echo [0-9]*) && compopt +o default ;;
    --color) choices='auto always never' ;;
    --engine) choices='auto libdw' ;;
    --interpreter) choices='mi mi2 mi3 dap' ;;
    --unwind) choices='auto fp cfi' ;;
    --debug-dir | --sysroot | --lib-dir | --cache-dir | --spool | --cd | --directory) compopt +o default -o dirnames ;;
    --thread | --cache-size | --spool-size | --samples | --time-limit | --timeout | --memory-limit | --burst | --interval | --since | -ex | -iex)
        compopt +o default
        ;;
    *)
        if [[ $word == -* ]]; then
            choices=$(_fastbt_options "${COMP_WORDS[1]}")
        elif ((COMP_CWORD == 1)); then
            choices='addr2line capture compare coredump debug heap index inspect run slim symbolize triage watch'
            mapfile -t COMPREPLY < <(compgen -f -- "$word")
            compopt -o filenames
        fi
        ;;
    esac
    mapfile -t -O ${#COMPREPLY[@]} COMPREPLY < <(compgen -W "$choices" -- "$word")
}

complete -o default -F _fastbt fastbt
