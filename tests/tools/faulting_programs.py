"""Seeded programs that fault, each with the answer to "which value was bad?".

A case builds a chain of objects and uses the value at its end. Beside the source it keeps a model
of the variables at the fault: a dict for an object or a pointer to one, a list for an array, None
for a harmless null, and BAD. Any expression that the model leads to BAD is a right name.
"""
import random

BAD = "the bad value"
FREED = "@freed"  # a key of the model of a freed object

PRELUDE = """#include <stdlib.h>
#include <string.h>
#ifdef __cplusplus
#include <memory>
#include <vector>
struct Shape { virtual long area() { return side; } long side; };
#define NEW(T) (new T())
#else
#define NEW(T) ((T *)calloc(1, sizeof(T)))
#endif
#define APART __attribute__((noinline))
#define HIDE(x) __asm__ volatile("" : "+r"(x) : : "memory")
typedef struct Leaf { long first, second, third; int count; char tag; } Leaf;
typedef long (*Hook)(long);
volatile long sink;
char scratch[256];
APART void note(long n) { sink += n; }
APART long twice(long n) { sink = n; return 2 * n; }
APART void fill(char *to, const char *from, int n) { while (n--) { HIDE(to); *to++ = *from++; } }
"""
REQUEST = "GET /index.html?user=someone&token=abcdefghijklmnopqrstuvwxyz HTTP/1.1"
WORDS = """
session user peer owner parent route cache table queue config stream buffer channel worker job
reply header body ledger store limit policy timer entry cursor window frame layer realm shard
token codec pool bridge port zone page slot rule task item unit node edge cell lease mark""".split()

# For each use: the type of the bad value, a good value of it, and statements that use `{}`.
USES = {
    "read": ("Leaf *", "NEW(Leaf)", ["total += {}->first;", "total += {}->count * n;",
                                     "if ({}->tag == 'x') note(3);", "note({}->third);"]),
    "write": ("Leaf *", "NEW(Leaf)", ["{}->second = n;", "{}->count++;", "{}->third += total;"]),
    "element": ("int *", "&NEW(Leaf)->count - 4", ["total += {}[n];", "*{} = n;", "{}[2] = 7;"]),
    "divide": ("int", "5", ["total += (n + 90) / {};", "total += (total + 77) % {};"]),
    "call": ("Hook", "twice", ["total += {}(n);"]),
    "strlen": ("char *", "scratch", ["total += strlen({});"]),
    "memcpy": ("char *", "scratch + 128", ["memcpy(scratch, {}, n * 9);",
                                           "memcpy({}, scratch, n * 9);"]),
    "virtual": ("Shape *", "new Shape()", ["total += {}->area();"]),
}
VALUES = {"null": "0", "wild": "0x7e5512345670", "poison": "0xdeadbeefdeadbeef",
          "text": "0x2e656c706d617865"}
CONTROLS = {
    "plain": "{}",
    "branch": "if (n > 1) {{ {} }} else note(n);",
    "merge": "if (sink > n) total += twice(n); else total -= n;\n    {}",
    "loop": "for (int turn = 0; turn < n; turn++) {{ note(turn); if (turn == 1) {{ {} }} }}",
    "after-call": "note(n);\n    {}",
}


class Case:
    """`source` defines `case_NUMBER`, and `variables` is the model of what names mean."""

    def __init__(self, seed: int, number: int, is_cxx: bool, traps_division: bool) -> None:
        self.random = random.Random(f"{seed}/{number}")
        self.number, self.is_cxx = number, is_cxx
        self.words = self.random.sample(WORDS, len(WORDS))
        self.declarations: list[str] = []
        self.setup: list[str] = []
        self.variables: dict[str, object] = {"n": 3, "at": 2}
        self.shape: list[str] = []
        uses = ["read", "read", "read", "write", "write", "element", "call", "strlen", "memcpy"]
        self.use = self.pick(uses + ["divide"] * traps_division + ["virtual"] * is_cxx)
        harms = ["null"] * 7 + ["wild", "poison", "text", "freed", "freed", "overrun"]
        self.harm = self.pick(["null"] if self.use == "divide" else harms)
        self.type, self.good, statements = USES[self.use]
        self.statement = self.random.choice(statements)
        self.source = self.write()

    def pick(self, choices: list[str]) -> str:
        self.shape.append(self.random.choice(choices))
        return self.shape[-1]

    def name(self, stem: str = "") -> str:
        return f"{stem or self.words.pop()}_{self.number}"

    def declare(self, members: list[str], model: dict, pinned: int = 0) -> str:
        """A structure, with padding and null decoys after its first `pinned` members."""
        name = self.name().capitalize()
        for _ in range(self.random.randint(1, 3)):
            decoy, kind = self.words.pop(), self.random.choice([self.type, self.type, "long"])
            model[decoy] = None
            members.insert(self.random.randint(pinned, len(members)), f"{kind} {decoy};")
        self.declarations.append(
            f"typedef struct {name} {{ {' '.join(members)} /*{name}*/ }} {name};")
        return name

    def add_method(self, owner: str, text: str) -> None:
        mark = f"/*{owner}*/"
        self.declarations = [each.replace(mark, f"{text} {mark}") for each in self.declarations]

    def make_holder(self) -> tuple[str, dict, str]:
        """The object `o0`, which holds the bad value: its type, its model and the member."""
        member = self.words.pop()
        model: dict = {member: BAD}
        members = [f"{self.type} {member};"]
        is_in_heap_harm = self.harm in ("freed", "overrun")
        if is_in_heap_harm and self.random.random() < 0.5:
            members.insert(0, "long serial;")  # free overwrites the first two words
        name = self.declare(members, model, len(members) if is_in_heap_harm else 0)
        if self.harm == "overrun":
            self.setup.append("char *line = (char *)malloc(24); HIDE(line);")
        value = self.good if is_in_heap_harm else f"({self.type}){VALUES[self.harm]}"
        self.setup.append(f"{name} *o0 = NEW({name}); HIDE(o0); o0->{member} = {value};")
        if self.harm == "freed":
            model[FREED] = True
        return name, model, member

    def make_link(self, level: int, target: str, inner: dict) -> tuple[str, dict, str]:
        """An object that leads to the one before: its type, its model and the way, as a format."""
        kinds = ["pointer", "pointer", "embedded", "array", "indexed", "accessor"]
        kind = self.pick(kinds + ["unique", "shared", "vector", "getter"] * self.is_cxx)
        member, previous = self.words.pop(), f"o{level - 1}"
        model: dict = {member: inner}
        text, way, store = f"{target} *{member};", f"{{}}->{member}", f"{member} = {previous}"
        if kind == "embedded":
            text = f"struct {{ long stamp; {target} *spare, *live; }} {member};"
            way, store = way + ".live", f"{member}.live = {previous}"
            model[member] = {"spare": None, "live": inner}
        elif kind in ("array", "indexed", "vector"):
            text, store = f"{target} *{member}[4];", f"{member}[2] = {previous}"
            way += "[2]" if kind == "array" else "[at]"
            model[member] = [None, None, inner, None]
        if kind == "vector":
            text = f"std::vector<{target} *> {member};"
            store = f"{member}.assign(4, nullptr); o{level}->{store}"
        elif kind in ("unique", "shared"):
            text, store = f"std::{kind}_ptr<{target}> {member};", f"{member}.reset({previous})"
        name = self.declare([text], model)
        if kind == "accessor":
            getter, parameter = self.name(f"get_{member}"), self.words.pop()
            self.declarations.append(f"static inline {target} *{getter}(const {name} *{parameter})"
                                     f" {{ return {parameter}->{member}; }}")
            self.variables[parameter] = model
            way = f"{getter}(&*{{}})" if self.is_cxx else f"{getter}({{}})"
        elif kind == "getter":
            self.add_method(name, f"{target} *get_{member}() const {{ return {member}; }}")
            way = f"{{}}->get_{member}()"
        self.setup.append(f"{name} *o{level} = NEW({name}); o{level}->{store};")
        return name, model, way

    def make_chain(self) -> tuple[str, dict, str, str]:
        """The outermost object's type, model and variable, and the way to the bad value."""
        name, model, member = self.make_holder()
        self.variables["o0"] = model
        way, depth = f"{{}}->{member}", self.random.choice([0, 1, 1, 2, 2, 3])
        for level in range(1, depth + 1):
            name, model, step = self.make_link(level, name, model)
            way = way.format(step)
            self.variables[f"o{level}"] = model
        if self.harm == "freed":
            self.setup.append("HIDE(o0); free(o0);")
        elif self.harm == "overrun":
            self.setup.append(f'fill(line, "{REQUEST}", (char *)(&o0->{member} + 1) - line);')
        return name, model, f"o{depth}", way

    def make_root(self, kind: str, name: str, model: dict, outermost: str) -> str:
        """Where the function finds the outermost object."""
        if kind in ("parameter", "this"):
            root = "this" if kind == "this" else self.words.pop()
            self.variables[root] = model
            return root
        variable = self.name()
        suffix, self.variables[variable] = (
            ("[at]", [None, None, model, None]) if kind == "table" else ("", model))
        self.declarations.append(f"{name} *{variable}{suffix.replace('at', '4')};")
        self.setup.append(f"{variable}{suffix} = {outermost};")
        return variable + suffix

    def define(self, signature: str, body: str) -> None:
        self.declarations.append(f"APART long {signature}\n{{\n    long total = n;\n    {body}\n"
                                 "    note(total);\n    return total + 1;\n}")

    def make_use(self, value: str) -> str:
        """The statements that use the value, here or in the functions that it is passed to."""
        kind = self.pick(["direct"] * 4 + ["local", "beside", "passed", "passed", "passed-twice"])
        statement = self.statement
        for level in range({"passed": 1, "passed-twice": 2}.get(kind, 0)):
            function, parameter = self.name(f"step{level}"), self.words.pop()
            self.variables[parameter] = BAD
            self.define(f"{function}(int n, {self.type} {parameter})", statement.format(parameter))
            statement = f"total += {function}(n, {{}});"
        before = ""
        if kind == "local":
            local = self.words.pop()
            self.variables[local] = BAD
            before, value = f"{self.type} {local} = {value};\n    ", local
        elif kind == "beside":
            good = self.name()
            self.declarations.append(f"{self.type} {good};")
            self.setup.insert(0, f"{good} = {self.good};")
            statement = f"{statement.format(good)} {statement}"
        return before + CONTROLS[self.pick(list(CONTROLS))].format(statement.format(value))

    def write(self) -> str:
        name, model, outermost, way = self.make_chain()
        kind = self.pick(["parameter"] * 4 + ["global", "table"] + ["this"] * 2 * self.is_cxx)
        root = self.make_root(kind, name, model, outermost)
        body, function = self.make_use(way.format(root)), self.name("work")
        if kind == "this":
            self.add_method(name, f"long {function}(int n, int at);")
            self.define(f"{name}::{function}(int n, int at)", body)
            call = f"{outermost}->{function}(n, at)"
        elif kind == "parameter":
            self.define(f"{function}({name} *{root}, int n, int at)", body)
            call = f"{function}({outermost}, n, at)"
        else:
            self.define(f"{function}(int n, int at)", body)
            call = f"{function}(n, at)"
        steps = ["int n = 3, at = 2;", *self.setup, f"HIDE(n); HIDE(at); HIDE({outermost});",
                 f"note({call});", "note(0);"]
        return "\n".join([f"/* {' '.join(self.shape)} */", *self.declarations,
                          f"APART void case_{self.number}(void)\n{{",
                          *(f"    {step}" for step in steps), "}\n"])


def translation_unit(cases: list[Case]) -> str:
    """One program, whose argument is the number of the case to run."""
    calls = "".join(f"    case {each.number}: case_{each.number}(); break;\n" for each in cases)
    return (PRELUDE + "\n".join(each.source for each in cases) +
            "int main(int count, char **words)\n{\n    switch (atoi(words[count - 1])) {\n" +
            calls + "    }\n    return 0;\n}\n")
