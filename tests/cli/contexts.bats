#!/usr/bin/env bats
# Stacks that no thread runs: saved contexts, and registers that are set by hand.
# shellcheck disable=SC2016 # gdb's variables

load helpers

# The functions of the frames that are printed after a line "--".
functions() {
    sed -En '/^--$/,$s/^#[0-9]+ +(0x[0-9a-f]+ in )?([^ ]+) .*/\2/p' <<<"$output" | xargs
}

assert_saved_stacks() {
    local name
    for name in fiber '&fiber' mark; do
        ask 0 "context $name" 'echo --\n' bt 'print doubled'
        assert_matches "$(functions)" '^await_reply serve '
        refute_contains "$output" 'Backtrace stopped'
        assert_contains "$output" '$1 = 84'
    done
}

@test "a ucontext_t or a jmp_buf gives its stack, and a stale one says so" {
    build gcc contexts.c -O0 -w
    crash ./prog
    assert_saved_stacks
    ask 0 'context active' 'echo --\n' bt 'context interrupted' bt
    assert_equal "$(functions)" 'main fail fail main'
    refute_contains "$output$stderr" stale
    ask 0 'context fresh' 'echo --\n' 'bt 1'
    assert_equal "$(functions)" serve

    ask 0 'context returned' 'echo --\n' bt
    assert_equal "$(functions)" leave_mark
    assert_contains "$output" '(stale context?)'
    assert_contains "$stderr" 'That context is stale'
    assert_contains "$output" 'gone=<'

    ask 0 'context empty' 'context sink' 'context (ucontext_t *) 8' 'print 1'
    assert_contains "$stderr" 'leads to no code'
    assert_contains "$stderr" 'That is no ucontext_t'
    assert_contains "$stderr" 'cannot be read'

    # The thread, and the cause, stay what they are.
    ask 0 'echo --\n' 'info crash' 'info threads' 'thread apply all bt' bt
    local own=$output back
    for back in context 'thread 1'; do
        ask 0 'context fiber' 'echo --\n' 'info crash' 'info threads' 'thread apply all bt' \
            'python gdb.execute("'"$back"'", to_string=True)' bt
        assert_equal "$(sed '1,/^--$/d' <<<"$output")" "$(sed '1,/^--$/d' <<<"$own")"
    done

    ask 0 'set $old_sp = $sp' 'set $old_pc = $pc' 'set $old_fp = $rbp' 'bt 1' \
        'set $sp = fiber.uc_mcontext.gregs[15], $rbp = fiber.uc_mcontext.gregs[10]' \
        'python gdb.parse_and_eval("$pc = fiber.uc_mcontext.gregs[16]")' 'echo --\n' 'bt 2' \
        'print request' 'set $sp = $old_sp' 'set $pc = $old_pc' 'set $rbp = $old_fp' 'bt -1' \
        'set $rax = 0x1122' 'set $ah = 0x33' 'print/x $rax' up 'set $rax = 1' 'print 1'
    assert_equal "$(functions | cut -d' ' -f1-3)" 'await_reply serve main'
    assert_contains "$output" '$1 = 42'
    assert_contains "$output" '$2 = 0x3322'
    assert_contains "$stderr" 'only in the innermost frame'
}

@test "saved contexts of optimized code, on i386 and on AArch64" {
    build gcc contexts.c -O2 -w -m32
    crash ./prog
    assert_saved_stacks
    build aarch64-linux-gnu-gcc contexts.c -O2 -w -static
    crash_aarch64 ./prog
    assert_saved_stacks
}

@test "a fiber of Boost's gives its stack" {
    build g++ boost_contexts.cc -O0 -lboost_context
    crash ./prog
    local name
    for name in waiting waiting.fctx_; do
        ask 0 "context $name" 'frame function await_reply' bt
        assert_contains "$output" 'await_reply (caller=..., request=42)'
        refute_contains "$output" 'Backtrace stopped'
    done
}
