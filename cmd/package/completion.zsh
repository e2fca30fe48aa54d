#compdef fastbt

local -a subcommands=(
    'addr2line:turn addresses into files and lines'
    'capture:keep a report and a slim core, as the handler in core_pattern'
    'compare:compare two links or two crashes'
    'coredump:read a crash that systemd-coredump stored'
    'debug:ask about a core at a prompt'
    'heap:count what fills the heap'
    'index:index programs ahead of their crashes'
    'inspect:report what the linker left in a program'
    'run:run a command, and report what crashes beneath it'
    'slim:write a small core with the same backtrace'
    'symbolize:add names and lines to logs and stored reports'
    'triage:group many crashes into bugs'
    'watch:write the backtrace of each new crash to the journal'
)
local -a common=(
    '(- *)--help[show the options]'
    '(- *)--version[show the version]'
    '--verbose[show the files tried and the times]'
    '*--debug-dir=[look for debug files here]:folder:_directories'
    '--sysroot=[the root of the crashed process]:folder:_directories'
    '*--lib-dir=[look for libraries here]:folder:_directories'
    '--cache-dir=[keep the index here]:folder:_directories'
    '--cache-size=[the most that the cache may hold]:megabytes'
    '--no-cache[neither read nor write the cache]'
    '--no-debuginfod[download nothing]'
)
local rules='*--rules=[which frames only report a failure]:file:_files'
local -a forms=(
    '--brief[like threads once, and recursion folded]'
    '--long[on a terminal, fold and cut nothing]'
    '--short[one screen: the failing thread, and why]'
)
local -a report=(
    $rules $forms
    '--color=[when to use colour]:when:(auto always never)'
    '--full[with local variables]'
    '--no-args[without arguments]'
    '--raw[strings and containers as their members]'
    '--all-goroutines[show the goroutines of the Go runtime too]'
    '--past-main[go on to the entry point]'
    '--thread=[only this thread]:number'
    '--engine=[who unwinds and names the frames]:engine:(auto libdw)'
    '--unwind=[how to find callers]:method:(auto fp cfi)'
)
local environment='--keep-environment[leave the environment and the arguments in the slim core]'
local -a spool=(
    $environment
    '--spool=[keep reports and slim cores here]:folder:_directories'
    '--spool-size=[the most that the spool may hold]:megabytes'
    '--samples=[crashes kept for one signature]:count'
)
local -a pid=({-p,--pid=}'[a running process]:process:_pids')
local interpreter='--interpreter=[serve an editor]:protocol:(mi mi2 mi3 dap)'
local perf_map='--perf-map=[names for generated code]:file:_files'
local hold='--hold[keep the process stopped to the end]'
local json='--json[the report as JSON]' subcommand
local -a own

if ((CURRENT == 2)); then
    _describe subcommand subcommands
elif ((${subcommands[(I)${(b)words[2]}:*]})); then
    subcommand=$words[2]
    shift words
    ((CURRENT--))
fi

case $subcommand in
addr2line)
    own=(
        {-e+,--exe=}'[the executable or library]:file:_files'
        {-a,--addresses}'[show the address]'
        {-f,--functions}'[show the function]'
        {-i,--inlines}'[show inlined callers]'
        {-C,--demangle}'[demangle names]'
        {-p,--pretty-print}'[one line for each place]'
        {-s,--basenames}'[no folders]'
    ) ;;
capture)
    own=(
        $report $spool
        '--values[report arguments and the command line]'
        '--strings[report the contents of strings]'
        '--time-limit=[for the core]:seconds'
        '--memory-limit=[for the core]:megabytes'
    ) ;;
compare | inspect) own=($json) ;;
symbolize) own=($json $rules $forms '--exe=[the program that wrote the log]:program:_files') ;;
triage) own=($json $rules '--exe=[the program that wrote the logs]:program:_files' '--long[cut nothing to fit the terminal]') ;;
coredump) own=($report $perf_map $json $interpreter '--list[list the crashes]' '--since=[only from then on]:time' '--debug[open the prompt]') ;;
debug) own=($report $perf_map $pid) ;;
heap) own=($json $pid '--no-args[without samples of the contents]') ;;
index)
    own=('--list[show the cache]' '--clear[empty the cache]'
        '(--beside)--system[use the cache that all users read]'
        '(--system)--beside[write the index beside the debug file]'
        '--backtrace-only[leave out variables, types and names]')
    ;;
run) own=($report $json $perf_map $spool '--timeout=[then report the hang and end the command]:seconds') ;;
slim) own=($report $pid $hold $environment {-o+,--output=}'[the new core]:file:_files') ;;
watch)
    own=(
        $report $spool
        '--values[show arguments and the command line]'
        '--strings[show the contents of strings]'
        '--time-limit=[for each core]:seconds'
        '--memory-limit=[for each core]:megabytes'
        '--burst=[backtraces for one bug in an interval]:count'
        '--interval=[for --burst]:seconds'
        '--cursor-file=[keep the position here]:file:_files'
        '--once[handle the crashes since the last run, and exit]'
    ) ;;
*)
    own=(
        $report $json $perf_map $pid $hold
        '--samples=[count the stacks of that many samples]:count'
        '*--script=[show values with the printers of a script for gdb]:file:_files'
        '--interval=[between samples]:milliseconds'
        '--folded[the samples as input for a flame graph]'
        {-c,--core=}'[the core]:file:_files'
        '--se=[the executable]:file:_files'
        '--cd=[work in this folder]:folder:_directories'
        '*--directory=[look for source here]:folder:_directories'
        '--args[the program to run, and its arguments]:*::program:_normal'
        $interpreter
        '-return-child-result[exit with the status of the program that was run]'
        '-batch[exit as gdb does with this option]'
        '-batch-silent[as -batch, with nothing on standard output]'
        '*'{-ex,-iex}'[run a command of gdb]:command'
        '*'{-x,-ix}'[run a file of commands]:file:_files'
    ) ;;
esac
_arguments -S $common $own '*:file:_files'
