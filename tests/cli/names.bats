#!/usr/bin/env bats
# Names outside the frame: in other units and modules, and with each state of the cache.

load helpers

# An expression, and what it is by construction.
ANSWERS=(
    twin=101 shadowed=204 ::shadowed=101 elsewhere=202 anonymous=104 outer::anonymous=104
    outer::versioned=104 outer::v1::versioned=104 through_directive=102 per_thread=202
    library::only_here=301 copied=301 declared.hidden=17 in_other::calls=808 far_value=203
    'sizeof(far_type)=2' '(int) FAR_END=-2' 'sizeof(enum Far)=4' '(int) Colour::GREEN=1'
    'Box<unsigned long,2>::count=2' 'Box< long unsigned int , 2 >::count=2' box.count=2
    field=108 Base::field=106 outer::Derived::total=107 Derived::LIMIT=105 '(int) ON=1'
    'sizeof(Small)=2' 'sizeof(Derived::Small)=2' 'sizeof(Local)=9' "'other.cc'::twin=201"
    "'library.cc'::twin=301" 'outer::text[1] + 0=97' 'sizeof(Derived)=12'
)

# crash_names COMPILER [FLAG...]
crash_names() {
    cp "$PROGRAMS/names.cc" library.cc
    cp library.cc other.cc
    cp library.cc main.cc
    "$1" -g -w -DPART=0 -shared -fPIC -o libnames.so library.cc
    "$@" -g -w -DPART=1 -c other.cc
    "$@" -g -w -DPART=2 -c main.cc
    "$@" -g -w -o prog main.o other.o -L. -lnames -Wl,-rpath,"$PWD"
    crash ./prog
}

assert_answers() {
    local answer commands=() expected=()
    for answer in "${ANSWERS[@]}"; do
        commands+=(-ex "echo ${answer%=*}=" -ex "output ${answer%=*}" -ex 'echo \n')
        expected+=("$answer")
    done
    run_fastbt 0 -batch "${commands[@]}" prog core
    echo "$stderr"
    assert_no_diff <(printf '%s\n' "${expected[@]}") <(tail -n "${#ANSWERS[@]}" <<<"$output")
}

# The C library's are left out: there are many.
list_definitions() {
    run_fastbt 0 -batch -iex 'set debug-file-directory /none' -ex 'info functions -n' \
        -ex 'info variables -n' -ex 'info types' -ex 'info types Far' -ex 'info variables twin' \
        -ex 'info line other.cc:1' -ex 'info line library.cc:1' prog core
}

assert_answers_with_and_without_index() {
    assert_answers
    list_definitions
    local listed=$output
    assert_equal "$(grep -c $'\tstatic int twin;' <<<"$listed")" 6
    run_fastbt 0 index prog libnames.so
    assert_answers
    list_definitions
    assert_no_diff <(echo "$listed") <(echo "$output")
    assert_contains "$output" 'of "other.cc" '
}

@test "names by gcc, and after dwz" {
    crash_names g++
    assert_answers_with_and_without_index
    dwz prog
    assert_answers_with_and_without_index
}

@test "names by clang, with .debug_names" {
    crash_names clang++ -gdwarf-5 -gpubnames
    assert_answers_with_and_without_index
}

@test "names in split DWARF, with .gdb_index" {
    crash_names g++ -gsplit-dwarf -gdwarf-4 -fuse-ld=gold -Wl,--gdb-index
    assert_answers_with_and_without_index
}

@test "names in type units" {
    crash_names g++ -fdebug-types-section
    assert_answers_with_and_without_index
}

@test "a damaged index of types is removed, and changes no answer" {
    crash_names g++
    run_fastbt 0 index prog
    run_fastbt 0 index --list
    assert_equal "$(grep -c '/prog$' <<<"$output")" 1
    local types=("$XDG_CACHE_HOME"/fastbt/*.types)
    printf damage | dd of="${types[0]}" bs=1 seek=300 conv=notrunc status=none
    assert_answers
    [[ ! -e ${types[0]} ]]
}

@test "info address, and functions by their qualified names" {
    crash_names g++ -Wl,--no-as-needed
    local commands=(-batch -ex 'info address elsewhere' -ex 'info address library::only_here'
        -ex 'info address field' -ex 'info address FAR_END' -ex 'info address _start')
    run_fastbt 0 "${commands[@]}" prog core
    assert_no_diff <(gdb -nx "${commands[@]}" prog core 2>/dev/null | grep ^Symbol) \
        <(grep ^Symbol <<<"$output")
    run_fastbt 0 -batch -ex 'info line in_other' prog core
    assert_contains "$output" 'of "other.cc" starts at'
    run_fastbt 0 -batch -ex 'complete print library::only' -ex 'complete print std::bad_allo' \
        prog core
    assert_contains "$output" $'print library::only_here\nprint std::bad_alloc::'
    run_fastbt 1 -batch -ex 'list nowhere' prog core
    assert_contains "$stderr" 'Function "nowhere" not defined.'
    run_fastbt 1 -batch -ex 'print nowhere' prog core
    assert_contains "$stderr" 'No symbol "nowhere" in current context.'
}

@test "an index finds for list what DWARF does, and refuses a misspelt name" {
    cat >prog.cc <<'END'
#define INLINED static inline __attribute__((always_inline))
volatile int *nowhere;
namespace space {
struct Shape { __attribute__((always_inline)) int area() { return *nowhere; } };
int counter;
}
INLINED int only_inlined() { *nowhere = 1; return space::Shape().area(); }
extern "C" int user();
int main() { return only_inlined() + user(); }
END
    cat >label.c <<'END'
extern volatile int *nowhere;
static inline int labelled(void) __asm__("other_text");
static inline __attribute__((always_inline)) int labelled(void) { return *nowhere; }
int user(void) { return labelled() + 1; }
END
    clang -g -O1 -c label.c
    g++ -g -O1 -o prog prog.cc label.o
    local state
    for state in unindexed indexed; do
        [[ $state == unindexed ]] || run_fastbt 0 index prog
        run_fastbt 1 -batch -ex 'set listsize 1' -ex 'list only_inlined' -ex 'list area' \
            -ex 'list space::counter' -ex 'list space::Shape' -ex 'list labelled' \
            -ex 'list only_inline' prog
        assert_equal "$(cut -f1 <<<"$output" | xargs)" '7 4 5 4 3'
        assert_contains "$stderr" 'Function "only_inline" not defined.'
    done
}

@test "code that no function describes still sees its own unit's names first" {
    echo 'static int level __attribute__((used)) = 99; void fail(void); int main(void) { fail(); }' >first.c
    cat >second.s <<'END'
.globl fail
fail: ud2
end:
.section .debug_abbrev
.byte 1, 0x3c, 1, 0, 0                              # a partial unit
.byte 2, 0x2e, 0, 0x03, 0x08, 0x11, 1, 0x12, 1, 0, 0  # a function: name, low and high pc
.byte 3, 0x11, 1, 0x13, 0x0b, 0, 0                  # a unit: language
.byte 4, 0x3d, 0, 0x18, 0x10, 0, 0                  # an import
.byte 5, 0x24, 0, 0x03, 0x08, 0x0b, 0x0b, 0x3e, 0x0b, 0, 0  # a base type: name, size, encoding
.byte 6, 0x27, 0, 0x03, 0x08, 0x49, 0x10, 0x1c, 0x0b, 0, 0, 0  # a constant: name, type, value
.section .debug_info
.long 2f - 1f
1: .short 4; .long .debug_abbrev; .byte 8
partial: .byte 1, 2; .string "fail"; .quad fail, end; .byte 0
2: .long 4f - 3f
3: .short 4; .long .debug_abbrev; .byte 8, 3, 2, 4; .long partial
type: .byte 5; .string "int"; .byte 4, 5, 6; .string "level"; .long type; .byte 23, 0
4:
END
    [[ $(uname -m) == x86_64 ]] || sed -i 's/ud2/.long 0/; s/#.*//' second.s
    gcc -g -c first.c
    gcc -Wa,--noexecstack -o prog first.o second.s
    crash ./prog
    ask 0 'print level' up 'print level'
    assert_equal "$(grep '^\$' <<<"$output" | xargs)" "\$1 = 23 \$2 = 99"
}

@test "a script's repeated look-ups follow the frame and the program" {
    local number
    for number in 1 2; do
        echo "int shared = $number, only$number;
              void fail(int shared) { *(volatile int *)0 = shared; }
              int main(void) { fail(7); }" | gcc -g -xc -o "prog$number" -
    done
    crash ./prog1
    local ask='python print("=", *(gdb.lookup_symbol("shared")[0].is_argument for _ in "12"),
        *(gdb.lookup_global_symbol("shared").value() for _ in "12"),
        gdb.lookup_global_symbol("only2"))'
    ask=${ask//$'\n'/}
    run_fastbt 0 -batch -ex "$ask" -ex up -ex "$ask" -ex core-file -ex 'file prog2' -ex "$ask" \
        prog1 core
    assert_equal "$(grep ^= <<<"$output")" \
        $'= True True 1 1 None\n= False False 1 1 None\n= False False 2 2 only2'
}

@test "a hidden class, a template without methods, and the first of two statics" {
    local compiler part
    for compiler in g++ clang++; do
        for part in 0 1 2; do
            "$compiler" -g -w -fvisibility=hidden -DPART=$part -c -o $part.o "$PROGRAMS/hints.cc"
        done
        "$compiler" -rdynamic -o prog 0.o 1.o 2.o
        # This leaves the symbols, but not the names of their files.
        objcopy --only-keep-debug prog prog.debug
        objcopy --strip-debug --add-gnu-debuglink=prog.debug prog
        crash ./prog
        run_fastbt 0 -batch -ex 'p hidden->number' -ex 'p plain->number' -ex 'p twin' \
            -ex 'p Hidden::count' prog core
        assert_contains "$output" $'$1 = 42\n$2 = 43\n$3 = 1\n$4 = 7'
        PYTHONDONTWRITEBYTECODE=1 "$TOOLS/dap_checks.py" "$FASTBT" declared_class
    done
}
