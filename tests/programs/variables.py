"""Printers for variables.cc."""
import gdb

yielded = 0


class Link:
    def __init__(self, value):
        self.value = value

    def to_string(self):
        return "links"

    def children(self):
        global yielded
        yield "number", self.value["number"]
        yield "next", self.value["next"]
        for number in range(1000):
            yielded += 1
            yield f"[{number}]", number


class Color:
    def __init__(self, value):
        self.value = value

    def to_string(self):
        return f"color {int(self.value)}"


class Nothing:
    def __init__(self, value):
        pass

    def children(self):
        return [("twin", 1), ("twin", "text")]


def find(value):
    printer = {"Link": Link, "Color": Color, "Nothing": Nothing}.get(value.type.tag)
    return printer and printer(value)


gdb.pretty_printers.append(find)
