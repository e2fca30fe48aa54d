"""Takes apart the values of script_enums.rs."""
import gdb

gdb.execute("frame function script_enums::main", to_string=True)
shapes, text = gdb.parse_and_eval("shapes"), gdb.parse_and_eval("text")
for value in [shapes[0], shapes[1], shapes[2], *map(gdb.parse_and_eval, ["some", "none"])]:
    fields = value.type.fields()
    print("@", value.type, value,
          [(each.name, each.artificial, each.bitpos, str(each.type)) for each in fields])
    print("@", value[fields[-1]], value[fields[-1].name].type.keys(), int(value[fields[0]]))
print("@", text["data_ptr"].string(length=text["length"]), text["data_ptr"].type,
      text["data_ptr"].type.target().code)
for name in "letter", "numbers", "shapes", "text", "some":
    type_ = gdb.parse_and_eval(name).type
    print("@", type_, type_.code, type_.name, type_.tag, type_.sizeof)
print("@", gdb.parse_and_eval("numbers").type.template_argument(0), gdb.lookup_type("u16").sizeof,
      gdb.Value(True).type)
print("@", gdb.lookup_type("script_enums::Shape").keys(),
      gdb.lookup_type("core::option::Option<&u8>"))
