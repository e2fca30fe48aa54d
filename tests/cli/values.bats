#!/usr/bin/env bats
# Arguments and locals of every kind, against gdb.
# Most excuses: 9

load helpers

# crash_values COMPILER [FLAG...]
crash_values() {
    "$1" -g -DLIBRARY -shared -fPIC -o libvalues.so "$PROGRAMS/values.c" "${@:2}"
    build "$1" values.c "${@:2}" "$PWD/libvalues.so"
    crash ./prog
}

# assert_c_values COMPILER [FLAG...], assert_cxx_values COMPILER [FLAG...]
assert_c_values() {
    crash_values "$@"
    assert_like_gdb --full
}

assert_cxx_values() {
    build "$1" values.cc "${@:2}"
    crash ./prog
    assert_like_gdb --full
}

@test "gcc -O0 -gdwarf-4" {
    assert_c_values gcc -O0 -gdwarf-4
}

@test "gcc -O2 -gdwarf-5" {
    assert_c_values gcc -O2 -gdwarf-5
}

@test "clang -O0 -gdwarf-5" {
    assert_c_values clang -O0 -gdwarf-5
}

@test "clang -O2 -gdwarf-4" {
    assert_c_values clang -O2 -gdwarf-4
}

@test "g++ -O0 -gdwarf-5" {
    assert_cxx_values g++ -O0 -gdwarf-5
}

@test "g++ -O2 -gdwarf-4 -fdebug-types-section" {
    assert_cxx_values g++ -O2 -gdwarf-4 -fdebug-types-section
}

@test "clang++ -O0 -gdwarf-5 -fdebug-types-section" {
    assert_cxx_values clang++ -O0 -gdwarf-5 -fdebug-types-section
}

@test "clang++ -O2 -gdwarf-5" {
    assert_cxx_values clang++ -O2 -gdwarf-5
}

@test "an inline frame's values on entry come from the caller's registers" {
    local version keeps
    for version in 4 5; do
        for keeps in 0 1; do
            build gcc entry_values.c -O2 -gdwarf-$version -DKEEPS_ARGUMENTS=$keeps
            crash ./prog
            run_fastbt 0 --json core prog
            assert_json '.threads[0].frames[1] | [.function, .inline]' '["inlined",true]'
            assert_json '.threads[0].frames[1].arguments | map([.name, .value, .entry_value]) | sort' \
                '[["computed","22","22"],["constant","11","11"]]'
        done
    done
}

@test "JSON has each frame's kind, arguments and locals; --no-args leaves arguments out" {
    local frame='first(.threads[].frames[] | select(.function == "blocks"))'
    crash_values gcc -O0
    run_fastbt 0 --json --full core prog
    assert_json "$frame | .kind" normal
    assert_json "$frame | .arguments | map([.name, .value])" '[["count","3"]]'
    assert_json "$frame | .locals[] | select(.name == \"varying\") | .value" '{0, 1, 2}'
    run_fastbt 0 --no-args core prog
    refute_contains "$output" 'count=3'
}

@test "control bytes in strings, names and paths are escaped" {
    printf '%s\n' '#line 1 "pa\033th.c"' \
        'int main(void) { char *naXme = "te\033xt\377"; return *(volatile int *)0; }' >control.c
    gcc -g -S control.c
    sed -i 's/naXme/na\\033me/' control.s
    gcc -o prog control.s
    crash ./prog
    run_fastbt 0 --full core prog
    refute_contains "$output" $'\033'
    assert_matches "$output" 'pa\\033th\.c:1'
    assert_matches "$output" 'na\\033me = 0x\w+ "te\\033xt\\377"'
    run_fastbt 0 --json --full core prog
    refute_contains "$output" $'\033'
    assert_contains "$(json '.threads[0].frames[0].locals[0].value')" '"te\033xt\377"'
}

@test "the character before an incomplete sequence is kept, though gdb loses it" {
    printf '%s\n' 'int main(void) { char *cut = "a\303"; return *(volatile int *)0; }' >cut.c
    gcc -g -o prog cut.c
    crash ./prog
    run_fastbt 0 --full core prog
    assert_contains "$output" '"a", <incomplete sequence \303>'
}

@test "the comparer rejects a wrong local, and one withheld without cause" {
    crash_values clang -O2
    run_fastbt 0 --full core prog
    local report=$output
    run -1 "$TOOLS/compare_with_gdb.py" --arguments --full core prog <<<"${report/= -5/= 5}"
    run -1 "$TOOLS/compare_with_gdb.py" --arguments --full core prog \
        <<<"${report/= -5/= <optimized out>}"
}

@test "an enumeration of thousands, with aliases, gaps and wide values" {
    {
        echo 'enum many { FIRST = -3, ALIAS = -3,'
        seq -f 'E%g,' 3000
        echo '};'
        echo 'int main(void) { enum many a = ALIAS, b = E2999, c = 5000; return *(volatile int *)0; }'
    } >many.c
    gcc -g -o prog many.c
    crash ./prog
    run_fastbt 0 --json --full core prog
    assert_json '.threads[0].frames[0].locals | map(.value)' '["FIRST","E2999","5000"]'
    echo 'enum class wide : __int128 { LOW = 1, HIGH = (__int128)1 << 64 | 1, NEGATIVE = -2 };
        int main() { wide a = wide::HIGH, b = wide::NEGATIVE, c = wide::LOW; return *(volatile int *)0; }' >wide.cc
    g++ -g -o prog wide.cc
    crash ./prog
    run_fastbt 0 --json --full core prog
    assert_json '.threads[0].frames[0].locals | map(.value)' '["wide::HIGH","wide::NEGATIVE","wide::LOW"]'
}

@test "a brain float is not read as a half" {
    echo 'int main(void) { __bf16 b = 1.5f; _Float16 h = 1.5f; return *(volatile int *)0; }' >floats.c
    clang-19 -g -o prog floats.c
    crash ./prog
    run_fastbt 0 --json --full core prog
    assert_json '.threads[0].frames[0].locals | map(.value)' '["1.5","1.5"]'
}

@test "a Rust variant is chosen by a tag that is wide or negative" {
    echo '#[repr(i16)] enum Tagged { A(u8) = -2, B(u32) = 200, C(u8) = -300 }
        fn main() { let v = (Some(9u128), None::<u128>, Tagged::A(7), Tagged::B(8), Tagged::C(6));
            std::hint::black_box(&v); std::process::abort(); }' >tags.rs
    rustc_with arbitrary_enum_discriminant,bench_black_box -g -A warnings -o prog tags.rs
    crash ./prog
    run_fastbt 0 --full core prog
    assert_matches "$output" 'v = .*Some\(9\), .*None, .*A\(7\), .*B\(8\), .*C\(6\)'
}

@test "a long line of source is cut between characters" {
    { printf 'char blob[] = "'; printf 'é%.0s' {1..5000}; echo '";'; } >long.c
    echo 'int main(void) { return *(volatile int *)0; }' >>long.c
    gcc -g -o prog long.c
    crash ./prog
    run_fastbt 0 core prog
    assert_matches "$output" '^ +1 \| char blob\[\] = "(é){185}\.\.\.$'
}

@test "each frame of a recursion takes its own entry from a long location list" {
    {
        echo '__attribute__((noipa)) int same(int x) { return x; }'
        echo '__attribute__((noipa)) int walk(int depth, int v) {'
        echo 'if (depth == 0) *(volatile int *)0 = same(v);'
        seq --format='v = same(v) + %g;' 200
        echo 'if (depth % 2) same(walk(depth - 1, v + 1));'
        seq --format='v = same(v) + %g;' 200
        echo 'return same(walk(depth - 1, v + 2)) + v; }'
        echo 'int main(void) { return walk(5, 1); }'
    } >long.c
    gcc -g -O1 -o prog long.c
    crash ./prog
    assert_like_gdb
}
