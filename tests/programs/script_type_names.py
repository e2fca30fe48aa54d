"""Prints each type whose name does not lead back to it, and then how many did."""
import gdb

NAMES = """pointer reference qualified mixed both colour size box pack tag hidden functions
grid constants vector wide utf16 huge complex_number opaque function add member method local
local_box box_member
""".split()
waiting, seen = [gdb.parse_and_eval(name).type for name in NAMES], {}
gdb.execute("set language " + gdb.convenience_variable("language").string())
while waiting:
    each = waiting.pop()
    if seen.setdefault(str(each), each) is not each:
        continue
    if each.code in (gdb.TYPE_CODE_STRUCT, gdb.TYPE_CODE_UNION, gdb.TYPE_CODE_FUNC):
        waiting += [field.type for field in each.fields()]
    if each.code in (gdb.TYPE_CODE_PTR, gdb.TYPE_CODE_REF, gdb.TYPE_CODE_ARRAY,
                     gdb.TYPE_CODE_TYPEDEF):
        waiting.append(each.target())

good = 0
for name, each in seen.items():
    if "{...}" in name:
        continue
    try:
        if str(gdb.lookup_type(name)) != name:
            print("another type:", name)
        # In main, a variable hides this one.
        elif ("Node" not in name and gdb.parse_and_eval("sizeof(%s)" % name) != each.sizeof
              and "&" not in name):
            print("another size:", name)
        else:
            good += 1
    except gdb.error as error:
        if each.sizeof:
            print("refused:", name, error)
print(good, "names")
