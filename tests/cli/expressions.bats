#!/usr/bin/env bats
# Expressions and `print`, against live gdb.
# shellcheck disable=SC2016

load helpers

answers() {
    "$1" -nx -batch -iex 'set auto-load python-scripts off' -ex 'echo START\n' "${@:2}" prog core 2>&1 |
        sed '1,/^START$/d'
}

# Each line of standard input is an argument of `print`, or after a colon any command. Errors are
# compared too.
assert_prints() {
    local line commands=()
    while IFS= read -r line; do
        [[ $line == :* ]] && line=${line#:} || line="print $line"
        commands+=(-ex "echo ${line//\\/} =>\\040" -ex "$line")
    done
    answers gdb "${commands[@]}" | sed -E 's/=> \$[0-9]+ =/=>/' >expected
    answers "$FASTBT" "${commands[@]}" | sed -E 's/=> \$[0-9]+ =/=>/' >actual
    assert_contains "$(<expected)" '=> '
    assert_no_diff expected actual
}

# assert_true EXPRESSION...: in the first frame of the program's own.
assert_true() {
    local expression
    for expression; do
        run_fastbt 0 -batch -ex 'frame function crash' -ex "output $expression" prog core
        [[ $output == *true ]] || fail "not true: $expression"
    done
}

# assert_pointer_to VARIABLE TYPE: for a template whose argument is a function's type. gdb 13 leaves
# the compiler's spelling of those, and later releases respell them.
assert_pointer_to() {
    run_fastbt 0 -batch -ex "output &$1" prog core
    assert_equal "${output##*$'\n'}" "($2 *) $(answers gdb -ex "output &$1" | sed 's/^(.*) 0x/0x/')"
}

# lines ITEM...
lines() {
    printf '%s\n' "$@"
}

assert_c() {
    build "$1" operands.c -O0 -w
    crash ./prog
    lines item '*item' 'item->next->id' item.next.half '(*item).flag' 'item->weights[1]' \
        '&item->weights' '*item->weights@2' 'item[0].byte' name alias 'name[1]' '*name@3' 'name + 1' \
        '&name[2]' color 'color + 1' 'color == GREEN' '(enum color) 5' 'small + small' -small '~small' \
        'small << 24' 'wide * 2' 'wide / 3' 'single + 1' 'single == 0.1' '(int) wide' callback '*callback' \
        crash '&crash' opaque '*opaque' 'opaque + 1' '*(struct item *) opaque' '{int} opaque' \
        '(char (*)[2]) opaque' '(int (*)(int, char *)) 0' '(const text) name' '(unsigned long long) -1' \
        'sizeof *item' 'sizeof(struct item) * 2' 'sizeof(item)->id' 'sizeof item->next->next->id' \
        '_Alignof(struct item)' '(typeof(small)) 257' 'item->next - item' 'item > item->next' '!item' \
        'item && 0 || 2' 'small > 1 ? name : 0' grid 'grid[1]' '*grid' '&grid[1][1]' '**grid@4' counter \
        "'operands.c'::counter" main::first.id '*item->next->next' 'item->nosuch' nosuch \
        '(struct nosuch *) 0' 'small.x' 'small[1]' '&item->id + 1' '$_strlen(name)' '$_streq(name, "hello")' \
        '&item->flag' 'wave + ripple' 'wave * ripple' 'wave / ripple' '1 - ripple' -wave '~wave' 'wave == 1.5 - 2.0i' \
        '(1e200 + 1e200i) / 1e200' '(_Complex float) name' \
        'wave != wave' '$_cimag(wave)' '$_creal(ripple)' '(_Complex float) wave' 'sizeof(ripple * wide)' \
        '$_regex(name, "h.l+")' '$_regex(name, "el")' '$_memeq(name + 1, name + 2, 1)' '$_memeq(name + 2, name + 3, 1)' '$_as_string(color)' \
        '$pc' '$sp' '$fp' '$rax' '$eax' '$ah' '$r8d' '$eflags' '/x $eflags' '$_thread' '$_exitsignal' \
        '-pretty -- *item' '-elements 2 -address off -- name' '/x *item' ':output item' ':call small' \
        ':set print pretty' ':info args' '*item' ':up' '$pc' '$sp' '$rbp' ':complete print first.next->we' \
        ':complete print 1+fir' | assert_prints
}

assert_cxx() {
    build "$1" operands.cc -O0 -w
    crash ./prog
    lines this left 'this->root' count 'this->count' shapes::Shape::count 'this->Left::both' \
        Right::both kind 'kind == shapes::Kind::square' '(int) kind' 'box.items[0].items[1]' number \
        'number + 1' '&number' base.root '&base' 'yes && left' '!yes' 'left < right' true \
        '(shapes::Right *) this' '(shapes::Root *) this' '(shapes::Shape *) side' 'static_cast<shapes::Left *>(this)' \
        'dynamic_cast<shapes::Left *>(&base)' 'dynamic_cast<shapes::Other *>(&base)' \
        '*(shapes::Box<int,2> *) &box' 'sizeof(shapes::Box<shapes::Box<int, 2>, 1>)' 'sizeof(number)' \
        'alignof(shapes::Shape)' field 'side->*field' '(*this).*field' \
        '&shapes::Right::both' 'sizeof(shapes::Left::left)' '*side@1' 'this->nosuch' shapes::nosuch \
        '-object on -- side' ':up' shapes::Left::left this | assert_prints
    # gdb 13 answers these wrongly, or not at all.
    assert_true '(void *) reinterpret_cast<shapes::Right *>(this) == (void *) this' \
        'dynamic_cast<shapes::Shape *>(side) == this' '((shapes::Right &) *this).both == 5' \
        '(decltype(left)) 1.5 == 1' 'int(2.5) == 2' 'this != nullptr'
    run_fastbt 1 -batch -ex 'print both' prog core
    assert_contains "$stderr" "'both' is ambiguous"
}

@test "literals, arithmetic, kept values and errors" {
    build gcc operands.c -O0 -w
    crash ./prog
    lines '$' 1+2*3 '$' '$$' '$$2' '$2' '$99' '$$99' 7/2 -7/2 -7%3 -5/2u '-1 < 1u' '-1L < 1u' '1 << 31' \
        '-8 >> 1' 0x10 010 0b11 4294967295 0xffffffff+1 2147483647+1 1ul-2 1.0/3 1.0f/3 1.0l/3 1e-3 0x1p4 1/0. \
        "'a'" "'\\n'" "'\\377'" "'a' + 1" "L'a'" '"a\tb" "c"' 'sizeof "abc"' '"abc"[1]' '{1, 2, 3}' '{1, 2}[5]' \
        1,2 '(char) 65' '(unsigned char) -1' '(short int) 70000' '(float) 1 / 3' 'sizeof(long double)' \
        '$x' '$_isvoid($x)' '$x = 3' '$x++' '++$x' '$x <<= 2' ':set var $x = $x * 2' ':set $y = {1, 2}' '$x + $y[1]' \
        '0 && $x++' '$x' 1/0 1.5%2 1@2 '&1' '*1' 1=2 '(1' '1)' '1 +' '1 2' 08 "''" '"a' '1#' '~1.5' int \
        '/3x 1' '/xw 1' '-foo -- 1' '-- -1' ':show language' ':set language c++' '1 == 1' | assert_prints
}

@test "C, by gcc" {
    assert_c gcc
}

@test "C, by clang" {
    assert_c clang
}

@test "C++, by g++" {
    assert_cxx g++
    lines '&shapes::tag' '&shapes::empty' '(shapes::Tag<const shapes::Root> *) 0' | assert_prints
    assert_pointer_to shapes::plain 'shapes::Tag<void(), long int>'
    assert_pointer_to shapes::unparsed 'shapes::Tag<void(const shapes::Kind&, long int)>'
}

@test "C++, by clang++" {
    assert_cxx clang++
}

assert_spellings() {
    build "$1" spellings.cc -O0 -w
    crash ./prog
    lines '&'{pointer,constant,both,reference,temporary,nested,callback,factory} \
        '&'{field,method,grid,row,tagged} '(Box<short *> *) 0' ':ptype nameless' ':ptype either' \
        ':whatis outer::Nameless' '&main' '&unmangled' '&bare' ':frame' ':up' '$pc' \
        ':x/2xb $pc' | assert_prints
}

@test "names are spelled as gdb does, from g++" {
    assert_spellings g++
    assert_pointer_to function 'Box<void(const Node*)>'
}

@test "names are spelled as gdb does, from clang++" {
    assert_spellings clang++
    assert_pointer_to function 'Box<void (const Node *)>'
}

@test "packs, overloads, ABI tags, a type named as its file, and std::ostream" {
    cat >item.cc <<'END'
#include <iostream>
#include <stdlib.h>
template <class... T> __attribute__((noinline, optimize(0))) void stop(T... pack) { abort(); }
void other();
int once(int) { static int calls = 1; return ++calls; }
int once(const char *) { static short calls = 5; return ++calls; }
std::string tagged(int n) { stop(n, 2.5); return ""; }
int main() { other(), std::cout.flush(), tagged(once(1) + once("")); }
END
    echo 'struct item { int id; } one = {4}; void other() {}' >other.cc
    g++ -g -flto -o prog item.cc other.cc
    crash ./prog
    lines ':bt -2' ':up 4' "'once(char const*)'" \
        ':info line once(int)' '*(item *) &one' "*(void **) &'std::cout'" | assert_prints
    # gdb 18 takes the other overload's.
    assert_equal "$(answers "$FASTBT" -ex 'output once(int)::calls')" 2
    assert_contains "$(<actual)" 'vtable for std::basic_ostream'
    # gdb 13 takes the first overload's.
    assert_contains "$(answers "$FASTBT" -ex 'print once(const char *)::calls')" '$1 = 6'
    clang++ -g -w -o prog item.cc other.cc
    crash ./prog
    # Of a pack's parameters, gdb 13 takes the last, and gdb 18 the first.
    assert_equal "$(answers "$FASTBT" -ex 'up-silently 4' -ex 'output pack')" 2.5
}

@test "definitions by pattern, and memory as bytes" {
    cp "$PROGRAMS/operands.c" .
    gcc -g -w -o prog operands.c
    crash ./prog
    lines ':info variables -n ^grid$' ':info variables -q ^counter$' ':info functions ^crash$' \
        ':info types ^text$' ':info types ^color$' ':list operands.c:main' ':find /w grid, +sizeof(grid), 5, 6' \
        '$_' ":find /1 name, name + 4, 'l'" '$numfound' ':find name, +5, "hello"' ':find name, +6, "hello"' \
        ':set max-value-size 1' grid wide | assert_prints
    run_fastbt 1 -batch -ex 'dump binary memory saved name name + 4' -ex 'append value saved *alias@2' \
        -ex 'dump memory saved 0 1' prog core
    assert_equal "$(<saved)" hellth
    run_fastbt 1 -batch -ex 'dump value saved crash' prog core
    assert_equal "$(<saved)" hellth
    run_fastbt 0 -batch -ex 'dump memory saved $sp-9000 $sp' -ex 'append value saved name[0]' prog core
    assert_equal "$(wc -c <saved) $(tail -c 1 saved)" '9001 h'

    local before command
    ln core link
    before=$(cksum core prog)
    for command in 'dump value link 1' 'append value prog 1' 'with logging file core -- set logging enabled on'; do
        run_fastbt 1 -batch -ex "$command" -c core
        assert_contains "$stderr" 'fastbt is reading that file'
    done
    assert_equal "$(cksum core prog)" "$before"

    run_fastbt 1 -batch -ex 'eval "echo %s", "\\033[1m"' -ex 'eval "echo %c", 27' prog core
    refute_contains "$output" $'\e'
    assert_contains "$stderr" 'eval inserts no text'
    run_fastbt 1 -batch -ex 'p $_regex("a\nb", "^a")' -ex 'p $_regex("a\nb", "a$")' \
        -ex 'with max-value-size unlimited -- p *name@0x20000000' prog core
    assert_equal "$(grep '^\$' <<<"$output")" $'$1 = 1\n$2 = 0'
    assert_contains "$stderr" 'more than max-value-size can be (256 MB)'
}

@test "an address in a function's cold part" {
    gcc -g -O2 -o prog -x c - <<'END'
#include <stdlib.h>
__attribute__((noipa)) int check(int n) { if (n) abort(); return 3; }
int main(int count, char **words) { return check(count) + 1; }
END
    crash ./prog
    lines ':up-silently 4' '$pc - 1' ':disassemble $pc - 5, +5' | assert_prints
    assert_contains "$(<actual)" '<check-'
}

@test "Rust" {
    rustc_with bench_black_box -g -A warnings -o prog "$PROGRAMS/operands.rs"
    crash ./prog
    lines ':up' point.x 'point.y * 2.0' borrowed borrowed.x '*borrowed' pair.0 '(pair.1).1' circle.0 \
        square.side 'array[2]' 'array[9]' 'slice[1]' '*boxed' 'point.x as u8' '1_000u16 + 1' \
        'point.x < 0 && true' '!true' '&point.x' 'sizeof(point)' operands::LIMIT LIMIT nosuch \
        '*(borrowed as *const i32)' | assert_prints
    run_fastbt 1 -batch -ex up -ex 'print (&array[1..3])[1]' -ex 'print (&slice[..=1]).length' \
        -ex 'print pair.1.0' -ex 'print slice[3]' prog core
    assert_contains "$output" $'$1 = 30\n$2 = 2\n$3 = 2'
    assert_contains "$stderr" 'Index greater than length'
}

@test "the program is neither called nor changed, and nesting has a limit" {
    build gcc operands.c -O0 -w
    crash ./prog
    run_fastbt 0 -batch -ex 'print crash(0, 0, 0, 0)' -ex 'set var small = 1' -ex 'print $eflags = 1' \
        -ex "print $(printf '(%.0s' {1..600})1" -ex "print $(printf '1+%.0s' {1..600})1" \
        -ex 'print small' -ex 'print (__int128) 1 << 100' -ex up -ex 'print $rcx' prog core
    assert_contains "$stderr" 'without a process to debug'
    assert_contains "$stderr" 'cannot assign to the program'
    assert_contains "$stderr" 'can change only the general registers'
    [[ $(grep -c 'deeper than the limit of 500' <<<"$stderr") == 2 ]]
    assert_contains "$output" '$1 = 200'
    assert_contains "$output" '$2 = 1267650600228229401496703205376'
    assert_contains "$output" '$3 = <not saved>'
}

# assert_outputs COMMAND ANSWER...: where gdb is wrong, or has no such answer.
assert_outputs() {
    local commands=() wanted=()
    for ((; $#; )); do
        commands+=(-ex "$1")
        [[ -z $2 ]] || wanted+=("$2")
        shift 2
    done
    assert_equal "$(answers "$FASTBT" "${commands[@]}" | sed -E 's/^\$[0-9]+ = //')" "$(lines "${wanted[@]}")"
}

@test "GNU vectors, complex integers, literals, radixes, character sets and convenience functions" {
    export LC_ALL=C.UTF-8
    build gcc numbers.c -O0 -w
    crash ./prog
    lines 'tens - ones' 'tens + 1' '2 * halves' '-ones' '~ones' 'tens << ones' 'small + small' 'small[3]' \
        'small + 300' 'tens + halves' 'tens + two' 'tens == tens' '!zeros' '!ones' '*ones' '(long long) two' \
        '(floats) ones' '(pair) ones' '(bytes) face' '(ints) face' ':whatis tens + 1' \
        '23 + 7i' '(20 - 4i) / (3 + 2i)' '~(1 + 2i)' '1 + 7.25fi' ':whatis 3li' '(_Complex int) (2.75 + 8.5i)' \
        '"a" L"b"' 'u"a" U"b"' '"\u00e9"' 'sizeof u"\U0001F600"' "'\\x'" ":ptype L'a'" \
        ':ptype 9223372036854775808' ':whatis 1ll << 2' ':whatis int (*)(void, int)' 'face@1.5' '{row, row}' \
        '$copy = record' '$copy.inner[1] += 2.5' '$copy.x++' '$copy' record '$first = row' \
        "'numbers.c'::relay::calls" '$_strlen(wide)' '$_streq(wide, L"née")' '$_caller_is("relay")' '$_caller_is("relay", 2)' \
        '$_caller_matches("ma", 2)' '$_any_caller_is("crash", 9)' '$_any_caller_matches("x", 9)' \
        '$_gdb_setting("print elements")' '$_gdb_setting_str("print pretty")' '$_gdb_setting("language")' \
        '$_gdb_setting("nosuch")' '-null-stop -elements 3 -- run' \
        ':set target-charset ISO-8859-1' latin 'sizeof "é"' '"€"' ':show charset' \
        ':with target-charset KOI8-R -- print latin' ':set target-charset auto' latin \
        ':set radix 16' 10 face fade 1e1 010 0t10 10. \
        ':set radix' ':set input-radix 2' 101 2 ':set input-radix 1' | assert_prints
    assert_outputs 'set target-charset IBM1047' '' 'print ebcdic' '"HI"' "print/u 'H'" 200 \
        'print ones[4]' 'no such vector element' 'set input-radix 16' '' \
        'with print elements 2 -- output row[0]' '' 'echo \n' 1 'set target-charset auto' '' \
        'print $_gdb_setting("print elements")' 200
}

@test "decimal and 16-bit floating-point numbers" {
    [[ $(uname -m) == x86_64 ]] || skip "gcc 12 has both only there"
    build gcc numbers.c -O0 -w
    crash ./prog
    lines price debt googol 'price + debt' 'price * 2' 'price / 7' '-price' 'price - price' 'price / 0' \
        '0.df / 0' 'price % 2' 'price + 1.5' 'price == 1.5dl' 'debt < 0' '!price' '(int) debt' \
        '(double) debt' '(_Decimal32) debt' '(_Decimal128) 0.1' '(_Decimal32) 123456789' 9.999999df \
        1.2345665df 1.2345675df 1.2E96df 1e97df 1e-200df 0.000001dd 0.0000001dd 'googol - 1' '2.dl / 3' \
        '9999999999999999999999999999999999.dl * 1234567890123456789012345678901234.dl' \
        ':whatis price + debt' ':printf "%Hf %Df %DDf\n", price, debt, googol' \
        'half * half' '(_Float16) 1.3' '(_Float16) 65519.9' | assert_prints
    assert_outputs 'print negative_half * 2' -4.5 'print -half' -1.5 'print (_Float16) 65520' inf \
        'print (_Float16) 1e-7' 1.1921e-07
}

@test "no answer follows a setting that cannot be heeded" {
    build gcc numbers.c -O0 -w
    crash ./prog
    local refusal='fastbt reads no expressions in the language "pascal"; after "set language c" it reads C'\''s.'
    assert_outputs 'set language pascal' 'Warning: the current language does not match this frame.' \
        'print row[1]' "$refusal" 'whatis face' "$refusal" 'set print elements 10' '' \
        'set language minimal' '' 'print row[1]' 2 \
        'set endian big' '' 'print face' 'fastbt cannot answer under "set endian big".' 'set endian auto' '' \
        'with target-wide-charset UTF-16 -- print wide' 'fastbt cannot answer under that "set target-wide-charset".' \
        'print face' 7
}

@test "the C++ library's methods work in the C frames of an abort" {
    echo '#include <cstdlib>
#include <vector>
std::vector<int> pending = {4, 5, 6};
int main() { abort(); }' >prog.cc
    g++ -g prog.cc -o prog
    crash ./prog
    assert_outputs 'set language c' '' 'print pending.size()' 3 'print pending[1] + pending.back()' 11
}

@test "symbols without debug information have no type until they are cast" {
    build gcc numbers.c -O0 -w -g0
    crash ./prog
    lines ':ptype relay' ':ptype &relay' ':whatis relay' ':whatis (float) relay()' '(int) face' '&face + 1' |
        assert_prints
    assert_outputs 'print face@2' 'The value has unknown type; cast it to its declared type'
}
