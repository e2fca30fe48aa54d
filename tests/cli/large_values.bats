#!/usr/bin/env bats
# Values, containers, source files and scripts that are many times the usual size.
# shellcheck disable=SC2016 # gdb's variables

load helpers

@test "a value is printed whole, past 4 MB of text" {
    g++ -g -o prog -x c++ - <<'END'
#include <vector>
struct Row { int a_name_that_is_long_enough_to_make_megabytes_of_text_from_few_elements; };
int main() {
    std::vector<Row> rows;
    for (int i = 0; i < 60000; i++) rows.push_back({i});
    *(volatile int *)0 = 1;
}
END
    crash ./prog
    "$FASTBT" -batch -ex 'set print elements unlimited' -ex 'p rows' -ex 'bt full' prog core >out 2>err
    assert_equal "$(grep -c ' = 59999}}$' out)" 2
    refute_contains "$(<err)" warning
}

@test "a value that is cut at a limit gives a warning, and never status 0" {
    local level
    {
        echo 'typedef int u0;'
        for level in {1..12}; do
            echo "typedef union { u$((level - 1)) $(printf 'a%.0s' {1..200}), b, c, d; } u$level;"
        done
        echo 'int main(void) { u12 wide = {0}; *(volatile int *)0 = 1; }'
    } | gcc -g -w -o prog -x c -
    crash ./prog
    run_fastbt 1 -batch -ex 'info locals' -ex 'p 1' prog core
    assert_contains "$stderr" 'was cut at the limit of 4 MB'
}

@test "large containers answer alike however often they are asked" {
    g++ -g -o prog -x c++ - <<'END'
#include <forward_list>
#include <map>
#include <set>
#include <string>
#include <unordered_map>
std::map<long, int> squares;
std::unordered_map<std::string, int> named;
std::multiset<double> halves;
std::forward_list<int> chain;
int main() {
    for (int i = 0; i < 100; i++) {
        squares[-i] = i * i, named["k" + std::to_string(i)] = i;
        halves.insert(i / 2), chain.push_front(i);
    }
    *(volatile int *)0 = 1;
}
END
    crash ./prog
    printf '%s\n' 'set $i = 0' 'while $i < chain.size()' 'eval "set $v%d = named[\"k%d\"]", $i, $i' \
        'printf "%d %d\n", squares[-$i], halves.count($i)' 'set $i++' end \
        'printf "%d %d %d %d\n", $v7, $v99, halves.count(-0.0), named.count("k")' 'p squares[1]' >script
    run_fastbt 1 -batch -x script prog core
    assert_equal "$(tail -n 101 <<<"$output")" \
        "$(seq 0 99 | awk '{ print $1 * $1, ($1 < 50) * 2 }' && echo 7 99 2 0)"
    assert_contains "$stderr" 'The map has no such key.'
}

@test "list finds any line, whole, however the file's lines end" {
    local wide
    wide="// $(printf 'x%.0s' {1..300})"
    { seq --format='// %g' 40 && echo "$wide" && echo 'int main(void) { *(volatile int *)0 = 1; }'; } |
        tr '\n' '\r' >prog.c
    gcc -g -o prog prog.c
    crash ./prog
    run_fastbt 0 -batch -ex 'echo @\n' -ex 'list 16,17' -ex 'list 41,41' -ex frame prog core
    assert_contains "$output" $'@\n16\t// 16\n17\t// 17\n41\t'"$wide"$'\n#0'
    assert_contains "$output" $'42\tint main'
}

@test "a rules file may end its lines in lone carriage returns" {
    gcc -g -o prog -x c - <<<'void inner(void) { *(volatile int *)0 = 1; } int main(void) { inner(); }'
    crash ./prog
    printf '# Ours\rreporter function inner\r' >rules
    run_fastbt 0 --rules rules core prog
    assert_matches "$output" '^Place: main'
    printf '# Ours\r\rwrong\r' >rules
    run_fastbt 2 --rules rules core prog
    assert_contains "$stderr" "rules:3: 'wrong'"
}

@test "a pattern that is too large is refused" {
    run_fastbt 1 -batch -ex 'p $_regex("ab", "(a|b)*b")' -ex 'p $_regex("a", "((a{200}){200}){200}")'
    assert_equal "$output" '$1 = 1'
    assert_contains "$stderr" 'past the limit of 10,000 parts'
}
