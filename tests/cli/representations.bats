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
