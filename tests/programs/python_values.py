"""Writes what `repr` makes of a frame's variables, and then crashes in that frame."""
import collections
import os

LIMIT = 7


class Point:
    def __init__(self, x, y):
        self.x, self.y = x, y

    def __repr__(self):
        inner = ", ".join(f"{name}={value!r}" for name, value in vars(self).items())
        return f"<Point({inner}) at {id(self):#x}>"


class Slotted:
    __slots__ = ("set", "unset")


class Rows(list):
    pass


class Name(str):
    pass


def outer(shared):
    def inner(path, captured, *rest, flag=True, **options):
        numbers = [0, -1, 2**30, -(10**40), 10**9, False, None, Ellipsis, NotImplemented]
        floats = (2.5, 1e16, 1e15, 1e-5, 0.0001, -0.0, 0.1 + 0.2, float("-inf"), 5e-324, 100.0)
        others = [1j, 1.5 - 2j, range(3), range(9, 0, -2), slice(1, None), (1,), (), [], {}]
        texts = ["it's", "\"'\\\n\x1b\x7f", "é\xa0€\u202e\ud800", "😀", b"\xff'", bytearray(b"a\0")]
        sets = [set(), {1, 2, 3}, frozenset({"a"}), frozenset()]
        sets[1].remove(2)
        table = {n: str(n) for n in range(300)}
        for n in range(297):
            del table[n]
        named = {"b": 1, "a": {"c": shared}}
        cycle = [1]
        cycle.append({"again": cycle})
        code = [outer, len, numbers.append, int, Point, collections.OrderedDict, KeyError("k", 2)]
        subclasses = [Rows([1]), Name("é")]
        with_dict = Point(1, "b")
        del with_dict.x
        with_dict.x = 3
        split = vars(with_dict)
        deleted = lambda: captured  # noqa: E731
        del deleted
        with open("expected", "w", encoding="utf-8") as out:
            for name, value in list(locals().items()):
                if name not in ("out", "name", "value"):
                    print(name, "=", repr(value), file=out)
        del out, name, value
        os.abort()

    point, slotted, long = Point(1, [Point(2, Point(3, 4))]), Slotted(), list(range(1000))
    slotted.set = slotted
    ordered = collections.OrderedDict(a=1, b=2)
    ordered.move_to_end("a")
    pair = collections.namedtuple("Pair", "a b")(1, 2)
    assert locals()  # which only the core is asked for
    inner("/data/users.csv", [5], 6, key=None)


outer("free")
