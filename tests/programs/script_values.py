"""Asks many questions of gdb.Value and gdb.Type about script_values.cc, an answer a line."""
import gdb
import gdb.types

V, T, E = gdb.Value, gdb.lookup_type, gdb.parse_and_eval
CODES = {getattr(gdb, name): name for name in dir(gdb) if name.startswith("TYPE_CODE_")}
NAMES = """first pointer reference number number_reference qualified mixed both right
right_reference root colour size box pack tag hidden functions grid constants vector text
null_text wide letter unended byte truth single twice largest complex_number untyped opaque wild
function add member method nameless local local_box
""".split()


def show(answer):
    if isinstance(answer, gdb.Value):
        return "Value(%s) %s" % (answer.type, answer)
    if isinstance(answer, gdb.Type):
        return "Type(%s) %s" % (answer, CODES[answer.code])
    if isinstance(answer, gdb.Field):
        pairs = sorted(vars(answer).items())
        return "Field(%s)" % ", ".join("%s=%s" % (key, show(value)) for key, value in pairs)
    if isinstance(answer, (list, tuple)):
        return "[%s]" % ", ".join(map(show, answer))
    return ascii(answer)


def ask(question, **names):
    try:
        answer = show(eval(question, globals(), names))
    except Exception as error:
        answer = "%s: %s" % (type(error).__name__, str(error).replace("member or method", "member"))
    print("@", names.get("name", ""), question, "=>", answer.replace("\n", "\\n"))


def lazy(string):
    return [string.address, string.length, string.encoding, string.type]


globals().update((name, E(name)) for name in NAMES)
OF_EACH = """v; v.address; v.is_optimized_out; v.dynamic_type; int(v); float(v); bool(v)
v.dereference(); v.referenced_value(); v + 1; -v; abs(v); v == v; v[0]; v["number"]
v.const_value(); v.reference_value(); t; t.name; t.tag; t.sizeof; t.alignof; t.is_scalar
t.is_signed; t.dynamic; t.target(); t.fields(); t.keys(); t.range(); t.strip_typedefs()
t.unqualified(); t.const(); t.volatile(); t.pointer(); t.array(1); t.template_argument(0)
t == v.type; t == t.strip_typedefs(); t == t.const(); bool(t); len(t)
gdb.types.get_basic_type(t)"""
# Where gdb 13 is wrong or has no answer, or refuses in other words.
SKIPPED = {
    "v + 1": "first reference mixed both right_reference box pack tag hidden functions "
             "grid constants unended truth add nameless local local_box",
    "-v": "truth",
    "abs(v)": "number_reference grid constants unended truth complex_number add "
              "member method vector",
    "float(v)": "largest",
    "v[0]": "opaque",
    "v.const_value()": "grid unended member method",
    "t.const()": "grid unended member method",
    "t.volatile()": "grid constants unended member method",
    "t == t.const()": "constants",
    "t.is_signed": "pointer reference number_reference right_reference member method "
                   "add function untyped largest",
    "t.alignof": "vector method",
    "t.dynamic": "mixed",
    "t.template_argument(0)": "complex_number",
}
for name in NAMES:
    for question in OF_EACH.replace("\n", "; ").split("; "):
        if name not in SKIPPED.get(question, "").split():
            ask(question, name=name, v=E(name), t=E(name).type)

for question in r"""
V(1); V(-1); V(2**63); V(2**64); V(True); V(1.5); V("abc"); V("\xe9"); V(None); V(b"ab")
E("$eflags").type; E("right->side").type; E("'Right::side'").type
V(first); V(1).address; V(b"\1\0\0\0", T("int")); V(b"\1", T("int")); V(bytes(20), T("Node"))
V(1, T("int")); V(b"a", 1); V(5, None); number + 2; 2 - number; number * 2.5; number / 2
number % 4; number // 2; number ** 2; twice ** 2; 2 ** byte; number / 0; number << 2
number >> 1; number & 12; number | 1; number ^ 3; ~number; +number; ~byte; +byte; byte + byte
letter + 1; largest + 1; largest > 0; largest == -1; number < 0; number == -7; number != None
number == None; number < None; number + "a"; number + None; first == first; first < first
number == []; colour == 5; colour + 1; truth & truth; single + twice; single * 2; twice % 2
V(2) ** -1; pointer + 1; 1 + pointer; pointer - 1; pointer - pointer; pointer + pointer
pointer & 7; pointer * 2; pointer == 0; pointer > 0; untyped + 1; opaque + 1
reference["next"] == E("&last"); pointer % 8; hex(number); [1, 2, 3][V(1)]
"%d %x %s %f" % (number, byte, letter, single); range(V(3)); hex(pointer); hex(twice)
"{} {!s}".format(number, text); len(grid); hash(first) == hash(first); isinstance(V(1), V)
first["next"]["number"]; first["nothing"]; pointer["next"]["next"]["number"]
wild["number"].address; wild["number"]; V(1).is_lazy; first["number"].fetch_lazy()
wild.dereference().fetch_lazy(); first[None]; grid[1][2]; grid[V(1)]; grid[5].address
grid[-1].address; text[1]; V("abc")[1]; V("abc")[9]; vector[2]; grid[1.5]; mixed["low"]
mixed["high"]; mixed["whole"]; mixed["bytes"]; mixed["tail"].type; mixed["tail"].type.range()
mixed["tail"].type.sizeof; [mixed[f] for f in mixed.type.fields()[:5]]; both["root"]
both["instances"]; [both[f] for f in both.type.fields()]; first[both.type["both"]]
pointer[first.type["number"]]; both[T("Right")["right"]]; both[T("Left").fields()[0]]
reference[first.type["number"]]; both.address[both.type.fields()[1]]; number.cast(T("char"))
number.cast(T("double")); twice.cast(T("int")); untyped.cast(T("Node").pointer())["number"]
both.cast(T("Right")); right.cast(T("Both").pointer()); number.cast(1)
root.dynamic_cast(T("Right").pointer()); right.dereference().cast(T("Both"))["both"]
first.cast(T("long")); V(5).cast(colour.type); V(0).cast(T("void").pointer())
grid.cast(T("int").pointer()); mixed["whole"].cast(T("char").array(3))
number_reference.cast(T("long")); first.cast(reference.type)
pointer.cast(T("unsigned long")) == int(pointer); number.cast(T("unsigned int")).address
right.dereference().dynamic_type; V(0).cast(right.type).dynamic_type; text.string()
text.string(length=2); text.string(length=7); text.string(length=0); null_text.string()
wide.string(); E("utf16").string(); E("bad_text").string()
E("bad_text").string(errors="replace"); E("bad_text").string("latin-1")
box["items"][1].string(); mixed["name"].string(); mixed["name"].string(length=6)
unended.string(); V("abc").string(); number.string(); untyped.string(); mixed["bytes"].string()
text.string("nothing"); constants.string(); text.string(length=-1); text.string(length=-2)
V("abc").string(length=2); null_text.string(length=0); wide.string(length=2)
lazy(text.lazy_string()); lazy(text.lazy_string("ascii", 2)); lazy(mixed["name"].lazy_string())
null_text.lazy_string(); lazy(mixed["name"].lazy_string(length=2))
mixed["name"].lazy_string(length=20); lazy(null_text.lazy_string(length=0))
text.lazy_string().value(); text.lazy_string(length=2).value()
mixed["name"].lazy_string(length=2).value(); text.lazy_string(length=-2); V(text.lazy_string())
null_text.lazy_string(length=0).value(); type(text.lazy_string()).__name__
first.format_string(pretty_structs=True)
grid.format_string(array_indexes=True, pretty_arrays=True); first.format_string(format="x")
text.format_string(max_elements=2); text.format_string(address=False)
pointer.format_string(symbols=False); mixed.format_string(unions=False)
both.format_string(static_members=False); grid.format_string(max_depth=1)
reference.format_string(deref_refs=True); reference.format_string(); first.format_string(1)
right.format_string(actual_objects=True); right.dereference().format_string(actual_objects=True)
number.format_string(format="xx"); byte.format_string(format="t", nibbles=True)
first.format_string(summary=True); first.format_string(raw=True, styling=False)
V(bytes(16), T("int").array(3)).format_string(repeat_threshold=2)
first.format_string(nothing=1); number(); add.type.fields(); T("int"); T("unsigned long")
T("long unsigned int"); T("unsigned"); T("char"); T("bool"); T("void"); T("wchar_t")
T("double"); T("Node"); T("struct Node"); T("enum ns::Colour"); T("nothing")
T("struct nothing"); T("first"); T("ns::Box<char const*, 2, true>")
T("ns::Box<const char *,2,true>"); T("ns::Box<char const*, 2, true>::element"); T("ConstNode")
T("ConstNode").strip_typedefs(); T("ConstNode").unqualified(); T("ConstNode").fields()
T("NodePointer").target(); T("ConstNode").strip_typedefs().name
T("ConstNode").strip_typedefs().tag; T("uint64_t").target(); T("int").array(2, 4)
T("int").array(2, 4).range(); T("int").array(-1); T("int").array(3, 1); T("int").array("a")
T("int").vector(3); T("int").reference(); T("int").const().volatile(); T("int").const().const()
T("int").pointer().const(); T("int").optimized_out(); T("int").optimized_out().is_optimized_out
int(T("int").optimized_out()); T("int") == number.type; T("int") != T("long"); T("int") == 1
T("Node").pointer() == first["next"].type; T("char").const().pointer() == text.type
V(1).type == T("long"); T("int") < T("int"); first.type["next"]; first.type["nothing"]
first.type.get("nothing", 4); first.type.has_key("next"); "next" in first.type; list(first.type)
first.type.items(); first.type.values(); list(first.type.iterkeys()); first.type[0]
list(first.type.itervalues()); list(first.type.iteritems()); pointer.type["number"]
hash(T("int")); vector.type.sizeof; [box.type.template_argument(i) for i in range(3)]
box.type.template_argument(3); box.type.template_argument(-1)
[tag.type.template_argument(i) for i in range(3)]; pack.type.template_argument(1)
pack.type.template_argument(2); box.reference_value().type.template_argument(1)
grid.type.fields()[0].type.range(); grid.type.fields()[0].type.target()
T("Node").objfile.filename == gdb.current_progspace().filename; V(1).type.objfile
opaque.type.target().sizeof; gdb.types.has_field(both.type, "root")
gdb.types.has_field(both.type, "x"); gdb.types.has_field(number.type, "x")
gdb.types.make_enum_dict(colour.type); gdb.types.make_enum_dict(first.type)
[k for k, f in gdb.types.deep_items(mixed.type)]; E("1 +"); E("nothing"); E("*wild").is_lazy
E("$nothing"); E("(char)65"); E("1 == 1"); E(1); gdb.history(0); gdb.history(1)
gdb.add_history(first); gdb.add_history(5); gdb.history(0); gdb.history(-1); gdb.history(1)
gdb.history_count(); gdb.history(-9); E("$1.number"); gdb.add_history(wild.dereference())
gdb.convenience_variable("a"); gdb.set_convenience_variable("a", 3)
gdb.convenience_variable("a"); E("$a + 1"); gdb.set_convenience_variable("a", "text"); E("$a")
gdb.set_convenience_variable("a", None); gdb.convenience_variable("a")
T("Local", gdb.selected_frame().block()); T("int", 1); T("Right").fields()[0].type
T("Left").fields()[0].bitpos; V(-1).cast(T("int")) == V(-1).cast(T("unsigned"))
V(-1).cast(T("int")) / V(2).cast(T("unsigned")); byte << 4; letter - byte
V(1).cast(T("long")) & 1; 1 & V(1).cast(T("long")); largest + V(2**63); V(2**63) + largest
number + largest; colour + number; pointer == -1; pointer < -1; number < byte; number < largest
sorted(CODES.items())
""".strip().replace("\n", "; ").split("; "):
    ask(question)
