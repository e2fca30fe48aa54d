"""Printers for script_printers.cc, with each kind of result, and some faults."""
import gdb
import gdb.printing
import gdb.types


class Shape:
    def __init__(self, value):
        self.value, self.kind = value, int(value["kind"])
        if self.kind == 19:
            raise ValueError("no printer")

    def to_string(self):
        if self.kind == 12:
            raise ValueError("no heading")
        if self.kind == 14:
            return int(gdb.Value(0).cast(self.value["kind"].type.pointer()).dereference())
        if self.kind == 15:
            return self.value
        if self.kind == 16:
            gdb.execute("core-file")
        if self.kind == 17:
            print("LOOPING", flush=True)
            while True:
                pass
        if self.kind == 18:
            return "\x1b[31m"
        name = self.value["name"]
        return {2: None, 3: 'a"b\n', 4: name.lazy_string(length=3), 5: 4.5,
                6: self.value["sides"], 7: name, 8: "two\nlines"}.get(self.kind, "Shape")

    def display_hint(self):
        return {3: "string", 4: "string", 9: "map", 10: "array"}.get(self.kind)

    def children(self):
        if self.kind in (3, 4, 15, 18):
            return
        yield "kind", self.value["kind"]
        if self.kind == 13:
            raise ValueError("no more")
        yield "text", 'un"quoted'
        if self.kind == 1:
            yield from [("lazy", self.value["name"].lazy_string()),
                        ("truth", True), ("self", self.value.address)]


class Text:
    def __init__(self, text):
        self.text = text

    def to_string(self):
        return self.text


class Bag:
    def __init__(self, value):
        self.value = value

    def children(self):
        return [("numbers", self.value["numbers"]), ("label", self.value["label"])]


def by_name(value):
    if str(value.type) == "Handle":
        is_in_frame = gdb.selected_frame().name() == "draw"
        return Text(f"handle {int(value)}" if is_in_frame else "out of its frame")
    if (value.type.strip_typedefs().tag or "").startswith("std::vector<char"):
        return Text("letters")
    return None


class ShapeName:
    name, enabled = "shape", True

    def instantiate(self):
        return self

    def recognize(self, type_):
        return "Figure" if type_.tag == "Shape" else None


printers = gdb.printing.RegexpCollectionPrettyPrinter("drawing")
printers.add_printer("Shape", "^Shape$", Shape)
printers.add_printer("Bag", "^Bag$", Bag)
printers.add_printer("Mode", "^Mode$", gdb.printing.FlagEnumerationPrinter("Mode"))
gdb.printing.register_pretty_printer(gdb.current_objfile(), printers)
gdb.objfiles()[0].pretty_printers.append(by_name)
gdb.types.register_type_printer(None, ShapeName())
