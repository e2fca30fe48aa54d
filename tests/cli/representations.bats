#!/usr/bin/env bats
# Attributes and linking that change a value, against values that are known by construction.

load helpers

# Each line of standard input is an expression, " => ", and its value or error; or any command.
assert_values() {
    local line commands=()
    : >expected
    while IFS= read -r line; do
        if [[ $line == *' => '* ]]; then
            commands+=(-ex "echo ${line% => *} =>\\040" -ex "print ${line% => *}")
            echo "$line" >>expected
        else
            commands+=(-ex "$line")
        fi
    done
    "$FASTBT" -batch "${commands[@]}" prog core 2>&1 | sed -nE 's/ => (\$[0-9]+ = )?/ => /p' >actual
    assert_no_diff expected actual
}

@test "byte order, alignment, variable sizes and the variables of enclosing functions" {
    for version in 4 5; do
        gcc -w -gdwarf-$version -Wl,-z,execstack "$PROGRAMS/representations.c" -o prog
        crash ./prog
        assert_values <<'END'
packet => {port = 443, change = -5, list = {1, 2}, ratio = 2.25, wave = 1 + 2i, kind = TWO, version = 5, length = 1000, offset = -3}
packet.offset * packet.ratio + packet.list[1] => -4.75
/x packet.port => 0x1bb
*(unsigned char *)&packet.port + 0 => 1
_Alignof(struct line) => 64
_Alignof(wide_int) => 16
_Alignof(struct tight) => 1
_Alignof(partly_tight) => The debug information does not give that type's alignment.
_Alignof(tight_bits) => The debug information does not give that type's alignment.
/x long_field.bits => 0x8000000000000000000000000
second_label - first_label => 4
count => 43
::count => 1
own => 5
calls => 2
outer::length => 3
records => {{tag = 114 'r', items = {0, 1, 2}, after = 100, tail = "abc"}, {tag = 114 'r', items = {3, 4, 5}, after = 101, tail = "def"}}
first[1].after => 101
sizeof(*first) => 24
select-frame 2
count => 99
outer::count => 44
records[1].items => {4, 5, 6, 7}
sizeof(struct record) => 28
END
    done
}

@test "a variable that two libraries define is the copy that the code uses" {
    echo 'int level = 1; __thread int local = 1; void first(void) { level = 42; local = 43; }' >a.c
    echo 'int level = 2; __thread int local = 2;
          int second(void) { int sum = level + local; return *(volatile int *)0 + sum; }' >b.c
    echo 'void first(void); int second(void); int main(void) { first(); return second(); }' >linked.c
    echo '#include <dlfcn.h>
          int main(void) {
              ((void (*)(void))dlsym(dlopen("./liba.so", RTLD_NOW), "first"))();
              return ((int (*)(void))dlsym(dlopen("./libb.so", RTLD_NOW), "second"))();
          }' >plugins.c
    gcc -g -shared -fPIC a.c -o liba.so
    gcc -g -shared -fPIC b.c -o libb.so
    gcc -g linked.c -L. -la -lb -Wl,-rpath,"$PWD" -o prog
    crash ./prog
    assert_values <<'END'
sum => 85
level => 42
'b.c'::level => 42
local => 43
END
    gcc -g plugins.c -o prog
    crash ./prog
    assert_values <<<'level => 2'
    gcc -g -shared -fPIC b.c -Wl,-Bsymbolic -o libb.so
    gcc -g linked.c -L. -la -lb -Wl,-rpath,"$PWD" -o prog
    crash ./prog
    assert_values <<'END'
sum => 4
level => 2
local => 2
END
}

@test "a static variable of a C++ inline function is the one that all libraries share" {
    echo 'inline __attribute__((always_inline)) int next(bool fails) {
              static int issued;
              return fails ? *(volatile int *)0 : ++issued;
          }' >next.h
    echo 'int second() { return next(true); }' >b.cc
    echo 'int second(); int main() { next(false); next(false); return second(); }' >main.cc
    g++ -g -include next.h -shared -fPIC b.cc -o libb.so
    g++ -g -include next.h main.cc -L. -lb -Wl,-rpath,"$PWD" -o prog
    crash ./prog
    assert_values <<<'issued => 2'
}

@test "a block's using hides outer names, and casts invent no numbers" {
    cat >hiding.cc <<'END'
namespace early { int x = 1, y = 2; }
namespace late { int y = 3; }
namespace same { int n = 4; namespace same { int n = 5; } }
struct Top { int a; };
struct Left : Top {};
struct Right : Top {};
struct Both : Left, Right {} both;
struct Near : virtual Top {};
struct Far : virtual Top {};
struct Shared : Near, Far {} shared;
typedef struct { int b; } Unnamed;
struct Heir : Unnamed {} heir;
struct Holder {
    int x = 6;
    int fail() {
        int x = 7, kept = 9;
        {
            using early::x;
            using namespace early;
            *(volatile int *)0 = x + y + kept;
            using namespace late;
            return kept;
        }
    }
};
namespace same { int call() { return Holder().fail(); } }
int main() { return same::call(); }
END
    g++ -g -w hiding.cc -o prog
    crash ./prog
    assert_values <<'END'
x => 1
y => 2
kept => 9
this->x => 6
sizeof(both.Top::a) => base class 'Top' is ambiguous in type 'Both'
sizeof(shared.Top::a) => 4
reinterpret_cast<float>(kept) => Invalid reinterpret_cast
reinterpret_cast<long>((char *)8) => 8
dynamic_cast<void>(this) => Argument to dynamic_cast must be a pointer or reference type
(float)"ab" => Invalid cast.
(float)main => Invalid cast.
(char[1.5])kept => integer expected
$_exception => $_exception is known only at a catchpoint or a probe.
select-frame 1
same::n => 5
::same::n => 4
END
    run_fastbt 0 -batch -ex 'ptype/r Heir' -ex 'whatis decltype(*this)' -ex up -ex 'ptype same' prog core
    assert_contains "$output" 'type = struct Heir : public Unnamed {'
    assert_contains "$output" 'type = Holder &'
    assert_contains "$output" 'type = namespace same::same'
}

@test "a host on another thread, a signal's frame, and steps back over strings and lines" {
    cat >apart.c <<'END'
#include <pthread.h>
#include <signal.h>
char text[] = "\0abcdef\0g";
void handler(int number) {
    int hidden = number;
    {
        enum { hidden = 3 };
        volatile int inner = hidden;
        *(volatile int *)0 = inner;
    }
}
int main(void) {
    int only_main = 1;
    void *nested(void *unused) { raise(SIGUSR1); return unused; }
    pthread_t thread;
    signal(SIGUSR1, handler);
    pthread_create(&thread, 0, nested, 0);
    return pthread_join(thread, 0) + only_main;
}
END
    gcc -g -w -pthread -Wl,-z,execstack apart.c -o prog
    crash ./prog
    assert_values <<'END'
(int)hidden => 3
frame function nested
only_main => No frame is currently executing in specified block
END
    local tool
    for tool in gdb "$FASTBT"; do
        "$tool" -batch -ex 'echo START\n' -ex 'set listsize 1' -ex 'list -' -ex 'set print elements 4' \
            -ex 'x/-s text + 9' -ex 'x/-s' -ex 'echo END\n' -ex 'info frame level 1' prog core 2>&1 |
            sed -n '/^START/,/^Stack frame/p' >"${tool##*/}.txt"
    done
    assert_no_diff gdb.txt "${FASTBT##*/}.txt"
}

@test "an imported unit's typedef, an integer of no bytes, and an array that is not allocated" {
    cat >units.s <<'END'
    .section .debug_abbrev
    .byte 1, 0x11, 1, 0x13, 0x0b, 0, 0                              # compile_unit: language
    .byte 2, 0x24, 0, 0x03, 0x08, 0x0b, 0x0b, 0x3e, 0x0b, 0, 0      # base_type: name, size, encoding
    .byte 3, 0x16, 0, 0x03, 0x08, 0x49, 0x10, 0, 0                  # typedef: name, type
    .byte 4, 0x3d, 0, 0x18, 0x10, 0, 0                              # imported_unit: import
    .byte 5, 0x2e, 0, 0x03, 0x08, 0x11, 0x01, 0x12, 0x0b, 0, 0      # subprogram: name, start, size
    .byte 6, 0x34, 0, 0x03, 0x08, 0x49, 0x10, 0x02, 0x18, 0, 0      # variable: name, type, location
    .byte 7, 0x01, 1, 0x49, 0x10, 0x4e, 0x18, 0, 0                  # array_type: type, allocated
    .byte 8, 0x21, 0, 0x2f, 0x0b, 0, 0                              # subrange_type: upper_bound
    .byte 9, 0x11, 1, 0x13, 0x0b, 0x25, 0x08, 0x11, 0x01, 0, 0, 0   # compile_unit: language, producer, low_pc
    .macro header
    .long 9f - . - 4; .short 4; .long 0; .byte 8
    .endm
    .section .debug_info
    header; .byte 1, 2
narrow: .byte 2; .asciz "short"; .byte 2, 5
    .byte 3; .asciz "number"; .long narrow; .byte 0
9:  header
second: .byte 1, 2
wide: .byte 2; .asciz "long"; .byte 8, 5
    .byte 3; .asciz "number"; .long wide; .byte 0
9:  header; .byte 9, 2; .asciz "hand"; .quad 0
    .byte 4; .long second
empty: .byte 2; .asciz "empty"; .byte 0, 7
array: .byte 7; .long wide; .byte 1, 0x30, 8, 3, 0
    .byte 6; .asciz "nothing"; .long empty; .byte 9, 3; .quad main
    .byte 6; .asciz "absent"; .long array; .byte 9, 3; .quad main
    .byte 5; .asciz "main"; .quad main; .byte 64, 0
9:  .section .note.GNU-stack
END
    echo 'int main(void) { return *(volatile int *)0; }' >main.c
    gcc main.c units.s -o prog
    crash ./prog
    assert_values <<'END'
sizeof(number) => 8
nothing => 0
END
    run_fastbt 0 -batch -ex 'whatis absent' prog core
    assert_contains "$output" 'type = long [variable length]'
}

@test "a contained procedure of Fortran sees its host's variables" {
    cat >host.f90 <<'END'
program host
  integer :: total, list(3)
  total = 42
  list = [1, 2, 3]
  call add(5)
contains
  subroutine add(step)
    integer :: step
    integer, pointer :: nowhere
    nullify(nowhere)
    total = total + step + list(1)
    nowhere = total
  end subroutine
end program
END
    gfortran -g -fno-backtrace host.f90 -o prog
    crash ./prog
    assert_values <<'END'
total => 48
list => (1, 2, 3)
END
}
