#!/usr/bin/env bats
# The tree of variables, as a client of GDB/MI unfolds it.
# shellcheck disable=SC2016 # the dollars are gdb's

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR"
    build g++ variables.cc -std=c++20 -O0
    crash ./prog
    export HERE=$PWD
}

# browse TOOL REQUEST...: each request and its reply. gdb's first has a stray frame, and is dropped.
browse() {
    printf '%s\n' -enable-pretty-printing "${@:2}" |
        "$TOOLS/mi_browse.py" "$1" -nx -iex "$GDB_DEBUG_FILES" -i=mi "$HERE/prog" "$HERE/core" | sed 1,2d
}

replies() {
    browse "$FASTBT" "$@" | grep '^\^'
}

@test "variable objects and lists of variables are gdb's" {
    local names=(count place text derived base same alias grid head wild '*wild' 'wild->x' opaque function
        color nothing word points none bits ages letters primes queue chain pair tuple fixed mask some either
        counter owned shared iterator origin count+1 twice '&origin' 'grid[0]@2' unknown Point)
    local requests=("${names[@]/#/unfold 3 }" '-stack-list-arguments 0' '-stack-list-arguments 1'
        '-stack-list-arguments 2 1 1' '-stack-list-arguments 2 5 6' '-stack-list-locals 0' '-stack-list-locals 2'
        '-stack-list-variables 0' '-stack-list-variables --thread 1 --frame 1 1'
        '-var-create - * ages' '-var-list-children 1 var1 1 3' '-var-list-children var1 3 10'
        '-var-info-num-children var1' '-var-list-children var1 7 10' '-var-list-children var1'
        '-var-info-expression var1' '-var-list-children v8 1 2' '-var-delete -c var1' '-var-delete v4'
        '-var-delete v4' '-var-set-visualizer var1 None' '-var-list-children var1'
        '-var-create f @ count' '-var-create f * 1' '-var-set-format f hex' '-var-show-format f'
        '-var-evaluate-expression -f binary f' '-var-update 1 *' '-var-update --thread 1 --frame 1 1 *'
        '-var-create --thread 1 --frame 1 g @ start' '-var-update 1 g' '-var-update 1 g'
        '-var-set-frozen f 1' '-var-update 1 *' '-var-update 1 f'
        '-data-evaluate-expression place' '-data-evaluate-expression points'
        '-data-evaluate-expression "&origin"' '-data-evaluate-expression $eflags'
        "-interpreter-exec console \"source $BATS_TEST_DIRNAME/../programs/variables.py\""
        'unfold 0 color' '-var-create s * head' '-var-list-children 1 s 0 3' '-var-list-children 1 s 3 5'
        '-var-list-children 1 s 1 2' '-var-list-children 1 s 1001 2000')
    browse gdb "${requests[@]}" >expected
    assert_contains "$(<expected)" 'child={name="v18.[1].public.y",exp="y",numchild="0",value="4",type="int"'
    browse "$FASTBT" "${requests[@]}" | assert_no_diff expected -
}

@test "each path gives its object's value, also beneath a dynamic type" {
    local setting='-gdb-set print object on'
    replies "$setting" 'unfold 4 base' 'unfold 3 same' 'unfold 2 grid' 'unfold 3 head' >answer
    assert_contains "$(<answer)" 'type="Derived *"'
    awk '/^\^done,value=/ { value = $0 }
        /path_expr="[^"]/ && value ~ /"-?[0-9]+"/ { print value >"expected"; print }' answer |
        sed 's/^^done,path_expr=/-data-evaluate-expression /' >requests
    mapfile -t requests <requests
    ((${#requests[@]} > 20))
    replies "${requests[@]}" | assert_no_diff expected -
}

@test "pages go on where the last ended, and are bounded" {
    local pages=() first
    for first in {0..900..100}; do
        pages+=("-var-list-children s $first $((first + 100))")
    done
    replies '-var-create m * squares' '-var-list-children 1 m 0 3' '-var-list-children 1 m 3 4' \
        '-var-list-children 1 m 5999 7000' '-var-list-children 1 m 5 6' >answer
    assert_equal "$(grep -o 'value="[0-9]*"\|has_more="."' answer | tr -d '"' | xargs)" "has_more=1 \
value=0 value=0 value=1 has_more=1 value=1 has_more=1 value=$((2999 * 2999)) has_more=0 value=4 has_more=1"
    replies "-interpreter-exec console \"source $BATS_TEST_DIRNAME/../programs/variables.py\"" \
        '-var-create s * head' "${pages[@]}" \
        '-interpreter-exec console "python gdb.set_convenience_variable(\"n\", yielded)"' \
        '-data-evaluate-expression $n' '-var-create t * nothing' '-var-list-children 1 t' >answer
    assert_contains "$(<answer)" '^done,value="999"'
    assert_matches "$(<answer)" 'name="t.twin",.*value="1".*name="t.twin#1",.*value="text"'
    replies '-var-create m * many' '-var-list-children m 299999 400000' >answer
    assert_matches "$(<answer)" 'numchild="1".*"m.\[299999\]".*has_more="0"'
}

@test "a damaged container ends in a child that says so" {
    assert_matches "$(replies '-var-create b * broken' '-var-list-children 1 b')" \
        'numchild="3".*value="1".*value="2".*exp="<invalid>",numchild="0",value="a link does not lead back"'
}

@test "an object outlives its core, and an update says that it is gone" {
    replies '-var-create c * count' '-var-create p * points' '-interpreter-exec console core-file' \
        '-var-list-children 1 p 0 1' '-var-update c' '-var-assign c 1' '-var-delete p' >answer
    assert_contains "$(<answer)" 'child={name="p.[0]"'
    assert_no_diff <(printf '%s\n' \
        '^done,changelist=[{name="c",in_scope="false",type_changed="false",has_more="0"}]' '^error' \
        '^done,ndeleted="2"') <(tail -n 3 answer)
}

@test "as in gdb, the lists leave out what has no place, and give values on entry" {
    build gcc entry_values.c -O2
    crash ./prog
    local HERE=$PWD requests=('-stack-list-arguments 0' '-stack-list-arguments 1' 'browse 20')
    # gdb reads this one from the wrong frame's registers.
    browse gdb "${requests[@]}" | sed -E 's/("computed@entry"[^}]*value=)"[0-9]+"/\1"22"/' >expected
    assert_contains "$(<expected)" '@entry"'
    browse "$FASTBT" "${requests[@]}" | assert_no_diff expected -
}

@test "Fortran's strings are values, and its paths are in its own syntax" {
    build gfortran shapes.f90
    crash ./prog
    local HERE=$PWD at='--thread 1 --frame 7'
    replies "-var-create $at n * nms" '-var-list-children n' '-var-list-children 2 n.2' \
        '-var-info-path-expression n.2.tag' >answer
    assert_contains "$(<answer)" "exp=\"tag\",numchild=\"0\",value=\"'abcd'\""
    assert_contains "$(<answer)" 'path_expr="nms(2)%tag"'
}
