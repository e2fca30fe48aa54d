#!/usr/bin/env bats
# C++ names and classes: against live gdb, and by construction where gdb is wrong or gives up.

load helpers

# answers TOOL: each line of standard input is a command.
answers() {
    local line commands=()
    while IFS= read -r line; do
        commands+=("echo $line =>\\040" "$line")
    done
    answers_after "$1" frame "${commands[@]}" | sed -E 's/=> \$[0-9]+ =/=>/'
}

# Each line of standard input is "COMMAND => ANSWER", with ADDRESS for each address.
assert_answers() {
    cat >expected
    sed 's/ =>.*//' expected | answers "$FASTBT" | sed -E 's/0x[0-9a-f]{6,}/ADDRESS/g' >actual
    assert_no_diff expected actual
}

@test "functions by signature, pointers to members, typeid and virtual tables are gdb's" {
    build g++ classes.cc -O0 -w
    crash ./prog
    cat >questions <<'END'
print Item::get
print Item::get(int)
print &Item::get(const char *)
print Item::get(long) const
print Item::get(char)
print Item::get(count) const::calls
print 'Item::only()::uses'
print Item::only(void)
print &Item::only
print &Item::make
print &Item::last
print &Right::third
print item.last
print item.get
print item.~Item
print Item::~Item
print Right::~Right
print Item::Item(long)
print Item::operator==
print Item::operator()(int)
print Item::operator const char*
print Item::operator new[]
print operator+(Head, Tail)
whatis item.get("")
whatis twice(1.0)
whatis item[1]
print field
print late
print &Item::tail
print item.*method
print both.*virtual_method
print virtual_method
print sizeof(Item::size)
print &typeid(Item)
print &typeid(*root)
print typeid(int).__name
print both.Right::Root::root
info vtbl both
info vtbl root
info vtbl item
ptype shorter
print shorter::deep
print not 1 or 6 bitand 3 xor compl 0
list Item::get(count) const
set print object on
print root->both
END
    answers gdb <questions >expected
    answers "$FASTBT" <questions >actual
    assert_contains "$(<expected)" '<typeinfo for Both>'
    assert_no_diff expected actual
    assert_answers <<'END'
print twice => 3 functions are named twice; add the types of its parameters.
print twice(double) => {double (double)} ADDRESS <twice(double)>
print twice(Item &, ...) => {int (Item &, ...)} ADDRESS <twice(Item&, ...)>
print &Both::third => &virtual Both::third()
print both.Left::root => 1
print (int)(int Item::*)of_tail => 4
print (int)(int Tail::*)late => 0
print (int (Item::*)())0 => NULL
END
}

@test "a name means what it does in the source: using, a base's typedef, a lambda's this" {
    local compiler
    for compiler in g++ clang++; do
        build "$compiler" classes.cc -O0 -w
        crash ./prog
        assert_answers <<'END'
print depth => 4242
print ::depth => 12
frame apply level 1 -q print *(cell *)raw => 1000
frame apply level 1 -q print (int)LIMIT => 40
frame apply level 1 -q print N * sizeof(T) + sizeof(U) => 14
frame apply level 2 -q print hidden => 20
frame apply level 2 -q print far => 21
frame apply level 2 -q print local::used => 22
frame apply level 2 -q print in_block => 30
frame apply level 2 -q print used => No symbol "used" in current context.
frame apply level 3 -q print hidden + far => 21
END
    done
}

@test "a later using changes no name, and a directive hides only what lies outside its namespace" {
    cat >prog.cc <<'END'
int early = 1, late = 2, nearer = 3, own = 4;
namespace other { int late = 20, own = 40, only = 50, twice = 60, first = 70; }
namespace third { int twice = 61, early = 10, first = 71; }
namespace app {
int own = 41;
namespace detail { inline namespace v1 { int nearer = 30; } }
int fail()
{
    using namespace other;
    int sum = *(volatile int *)0 + ::late + own + only + twice + early;
    using other::late;
    using third::twice;
    using namespace third;
    return sum + late + twice;
}
namespace inner {
using namespace other;
int enter()
{
    using namespace detail;
    return fail() + own + nearer;
}
}
}
template <class T> int generic()
{
    using other::late;
    return app::inner::enter() + late;
}
int main() { return generic<int>(); }
END
    local compiler doubt="depends on a \`using' whose line gcc does not record; qualify the name."
    for compiler in clang++ g++; do
        "$compiler" -g -w -o prog prog.cc
        crash ./prog
        assert_answers <<'END'
print late => 2
print twice => 60
print early => 1
print own => 41
print first => 70
frame apply level 1 -q print own => 41
frame apply level 1 -q print nearer => 30
END
    done
    assert_answers <<<"frame apply level 2 -q print late => late $doubt"
    rm prog.cc
    assert_answers <<END
print late => late $doubt
print twice => twice $doubt
print ::late + other::late => 22
print early + own + only + first => 162
frame apply level 1 -q print nearer => nearer $doubt
END
}

@test "a name may be another dialect's keyword, and a method is no plain function" {
    cat >prog.cc <<'END'
double decltype(int number) { return number; }
char alignof(long) { return 1; }
short typeof(int) { return 2; }
float not(int) { return 3; }
int nullptr = 7, restrict = 8;
struct Item { int get(int) { return 1; } static int make(int) { return 2; } } item;
int (Item::*method)(int) = &Item::get, (*plain)(int) = Item::make;
int main() { return *(volatile int *)0; }
END
    g++ -std=c++98 -fno-operator-names -g -w -o prog prog.cc
    crash ./prog
    assert_answers <<'END'
whatis decltype(5) => type = double
whatis alignof(5) => type = char
whatis typeof(5) => type = short
whatis not(5) => type = float
print nullptr + restrict => 15
whatis __decltype(5) => type = int
print (int (int))Item::get => Invalid cast.
print (int (int))item.get => Invalid cast.
print (int (&)(int))Item::get => Invalid cast.
print (int (int))method => Invalid cast.
print (int (int))plain => Invalid cast.
print (Item)main => Invalid cast.
print (long (int))Item::make => {long (int)} ADDRESS <Item::make(int)>
print (void *)item.get => (void *) ADDRESS <Item::get(int)>
END
}
