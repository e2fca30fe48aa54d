# shellcheck shell=bash
# Shared by the tests of inspect and compare: builds of links.cc, and questions about them.

# shellcheck disable=SC2034
LINKERS=(bfd gold lld mold)

# compile_units COMPILER [FLAG...]: makes 1.o and 2.o; as C with gcc and clang. $SOURCE overrides.
compile_units() {
    local unit flags=(-g -O2 -ffunction-sections)
    if [[ $1 != *++ ]]; then flags+=(-x c); fi
    # gcc would fold the twins before the linker could.
    if [[ $1 == g* ]]; then flags+=(-fno-ipa-icf); fi
    for unit in 1 2; do
        if [[ -n ${SOURCE-} ]]; then
            "$1" "${flags[@]}" "${@:2}" -DUNIT=$unit -c -o $unit.o "$SOURCE"
        else
            compile_once $unit.o "$1" "${flags[@]}" "${@:2}" -DUNIT=$unit -c "$PROGRAMS/links.cc"
        fi
    done
}

# link_units OUTPUT LINKER [FLAG...]
link_units() {
    gcc -o "$1" -fuse-ld="$2" 1.o 2.o "${@:3}"
}

# each_link COMMAND: runs COMMAND FILE LINKER OPTION for every way to link 1.o and 2.o.
each_link() {
    local linker option
    for linker in "${LINKERS[@]}"; do
        for option in --no-gc-sections --gc-sections --icf=all --gdb-index; do
            if [[ $linker == bfd && $option != *gc-sections ]]; then continue; fi
            echo "$linker $option"
            link_units "$linker$option" "$linker" "-Wl,$option"
            "$1" "$linker$option" "$linker" "$option"
        done
    done
}

# inspect [OPTION...] FILE: leaves the JSON report in $output.
inspect() {
    output=$("$FASTBT" inspect --json "$@")
}

# assert_finding FILE KIND, refute_finding FILE PATTERN
assert_finding() {
    inspect "$1"
    assert_json "any(.findings[]; .kind == \"$2\")" true
}

refute_finding() {
    inspect "$1"
    assert_json "[.findings[].kind | select(test(\"$2\"))]" '[]'
}

# assert_documented: docs/reference/inspect.md has every key of the JSON in $output.
assert_documented() {
    local key keys manual
    manual=$(<"$BATS_TEST_DIRNAME/../../docs/reference/inspect.md")
    assert_json .schema 1
    keys=$(json '[paths[] | strings] | unique[]')
    for key in ${keys:?}; do
        assert_contains "$manual" "\`$key\`"
    done
}
