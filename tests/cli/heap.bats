#!/usr/bin/env bats
# fastbt heap, info heap and info refs, on a program that counts its own blocks.

load helpers

setup_file() {
    cd "$BATS_FILE_TMPDIR" || return
    build g++ census.cc
    crash ./prog
}

teardown() {
    if [[ -n ${waiting-} ]]; then kill "$waiting"; fi
}

use_core() {
    ln -s "$BATS_FILE_TMPDIR"/{core,prog,expected} .
}

# crash_in MODE: another core of the same program.
crash_in() {
    cp "$BATS_FILE_TMPDIR/prog" .
    crash ./prog "$1"
}

# Each line of ./expected is a row of the census in $output.
assert_exact() {
    assert_equal "$(json '.rows[] | "\(.class // .smallest) \(.blocks)"' | grep -Fxf expected | sort)" \
        "$(sort expected)"
}

@test "the census counts what the program left alive, and its rows add up" {
    use_core
    run_fastbt 0 heap --json core prog
    assert_exact
    assert_json '[.complete, .unread_bytes, .mapped.blocks >= 1]' '[true,0,true]'
    assert_json '[.rows[].bytes] | . == (sort | reverse)' true
    assert_json '[.rows[].bytes] | add' "$(json .in_use.bytes)"
    assert_json '[.rows[] | select(.blocks == (18000, 700, 20)) | .reached_from.variable] | sort' \
        '["journal.first","notes","pending"]'
}

@test "a 32-bit program's census is exact" {
    kernel_writes_cores_here || skip 'gcore leaves out the thread pointer of 32-bit x86'
    echo 'void *malloc(unsigned), free(void *), abort(void), *kept[9000];
        int main(void) {
            for (int i = 0; i < 9000; i++) kept[i] = malloc(i % 2 ? 60 : 300);
            for (int i = 0; i < 3000; i++) free(kept[i]);
            abort();
        }' | gcc -m32 -g -x c -o prog -
    crash ./prog
    run_fastbt 0 heap --json core prog
    assert_json '[.rows[] | [.smallest, .blocks, .reached_from.variable]]' \
        '[[300,3000,"kept"],[60,3000,"kept"]]'
}

@test "samples stay text, and are hidden with values" {
    use_core
    run_fastbt 0 heap core prog
    assert_matches "$output" ' 18,000  0x\w+ +shop::Event, 56 (to 72 )?bytes$'
    assert_contains "$output" 'bytes: "password=hunter2 \233[2J\015"'
    run_fastbt 0 heap --json core prog
    assert_json '.rows[] | select(.blocks == 20) | .sample' '"password=hunter2 \233[2J\015"'
    run_fastbt 0 heap --no-args core prog
    refute_contains "$output" hunter2
    run_fastbt 0 heap --no-args --json core prog
    assert_json '[.rows[].sample] | unique' '[null]'
}

@test "a compressed core gives the plain one's census, and a slim one is refused" {
    use_core
    "$FASTBT" heap core prog >plain
    zstd -1 <core >core.zst
    assert_no_diff plain <("$FASTBT" heap core.zst prog)
    assert_no_diff plain <(taskset -c 0 "$FASTBT" heap core prog)
    run_fastbt 0 slim core prog -o slim
    run_fastbt 1 heap slim prog
    assert_contains "$stderr" 'a slim core does not keep the heap'
}

@test "a damaged heap is read on, with what was lost and status 3" {
    crash_in overrun
    run_fastbt 3 heap --json core prog
    assert_json '[.complete, .damaged_headers, .unread_bytes > 0, .unread_bytes < 9000]' \
        '[false,1,true,true]'
    assert_json '.rows[] | select(.class == "shop::Event") | .blocks' 18000
    ask 0 "info heap $(json .first_damaged)"
    assert_contains "$output" 'Its header is overwritten.'
}

@test "a core that is cut before its arenas still counts the main one's blocks" {
    kernel_writes_cores_here || skip 'gcore writes the notes last'
    use_core
    local end
    end=$(readelf --wide --segments core | awk '$1 == "LOAD" && $3 ~ /^0x00007/ { print $2; exit }')
    head -c $((end)) core >short.core
    run_fastbt 3 heap --json short.core prog
    assert_json '[.complete, .arenas, .damaged_headers]' '[false,0,0]'
    assert_json '.rows[] | select(.class == "shop::Refund") | .blocks' 123
}

@test "memory that the program took with sbrk is no damage" {
    echo '#include <stdlib.h>
        #include <unistd.h>
        void *labels[900];
        int main(void) {
            for (int i = 0; i < 900; i++) {
                if (i == 450) sbrk(8192);
                labels[i] = malloc(1000);
            }
            abort();
        }' | gcc -g -x c -o prog -
    crash ./prog
    run_fastbt 3 heap --json core prog
    assert_json '[.damaged_headers, .rows[0].blocks]' '[0,900]'
    # The C library has a static variable of that name.
    ask 0 'info heap labels[1]'
    assert_contains "$output" 'the start of a live block of 1000 bytes'
}

@test "a running process has the census of its core" {
    "$BATS_FILE_TMPDIR/prog" wait >ready 3>&- &
    waiting=$!
    until [[ -s ready ]]; do sleep 0.02; done
    run_fastbt 0 heap --json -p "$waiting"
    assert_exact
}

@test "after bad_alloc the summary points to the census" {
    crash_in exhaust
    run_fastbt 0 core prog
    assert_matches "$output" '^Next: .*fastbt heap'
    run_fastbt 0 "$BATS_FILE_TMPDIR"/{core,prog}
    refute_contains "$output" 'fastbt heap'
}

@test "info heap says what any expression points to" {
    use_core
    ask 0 'info heap pending[27000]'
    assert_matches "$output" 'is the start of a live block of [0-9]+ bytes at 0x\w+ \(shop::Refund\)\.$'
    ask 0 'info heap &last->cents[1]'
    assert_contains "$output" 'is 64 bytes into a live block'
    ask 0 'info heap gone'
    assert_matches "$output" 'a freed? block'
    ask 0 'info heap journal'
    assert_contains "$output" 'is journal, in the data of '
    ask 0 "info heap \$sp"
    assert_contains "$output" 'is on the stack of thread 1'
    ask 0 'info heap 0x6f6c6c6568206968'
    assert_contains "$output" 'the text "hi hello"'
    run_fastbt 1 -batch -ex 'info heap' prog core
    assert_contains "$stderr" 'Argument required'
}

@test "info refs names globals, locals and the members of other blocks" {
    use_core
    ask 0 'info refs best->name'
    assert_matches "$output" '^  0x\w+ +best$'
    assert_matches "$output" '^  0x\w+ +last->payee, at offset 128 of a live block .*\(shop::Refund\)$'
    assert_matches "$output" '^  0x\w+ +session->customers\[1\], at offset 16 of a live block'
    run_fastbt 0 -batch -ex 'frame function serve' -ex 'info refs session' prog core
    assert_matches "$output" '^  0x\w+ +session, in main \(thread 1, frame [0-9]+\)$'
    ask 0 'info refs gone'
    assert_matches "$output" '^  0x\w+ +gone'
}
