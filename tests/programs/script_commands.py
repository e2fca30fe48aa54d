"""Commands, parameters and functions whose every answer is the same in gdb."""
import gdb


class Hello(gdb.Command):
    """Greets.
    At length."""

    def __init__(self, name, **keywords):
        super().__init__(name, gdb.COMMAND_USER, **keywords)

    def invoke(self, argument, from_tty):
        print(gdb.string_to_argv(argument), from_tty)
        if argument == "refuse":
            raise gdb.GdbError("No.")
        if argument == "throw":
            raise ValueError("bad")

    def complete(self, text, word):
        return [each for each in ("alpha", "alps", "beta") if each.startswith(word or "")]


class Level(gdb.Parameter):
    def get_set_string(self):
        return f"now {self.value}"

    def get_show_string(self, text):
        return f"level {text}"


class Count(gdb.Function):
    calls = 0

    def invoke(self, *arguments):
        self.calls += 1
        gdb.execute("set $changed = {7, 8, 9}")
        return sum(int(each) for each in arguments) + 100 * self.calls


def attempt(command):
    try:
        print(command, "->", repr(gdb.execute(command, to_string=True)))
    except gdb.error as error:
        print(command, "!", type(error), error)


for name in "greet", "info greeting", "py-bt":
    Hello(name)
Hello("kit", prefix=True)
Hello("kit sub")
Hello("kit sup")
Level("level", gdb.COMMAND_DATA, gdb.PARAM_ENUM, ["low", "loud", "high"])
Count("count")
for line in ("greet a 'b c' d\\ e", "gree x", "greet refuse", "greet throw", "info greeting 1",
             "py-bt", "kit sub 1", "kit su", "kit other", "help greet", "complete greet al",
             "complete kit s", "set level h", "set level lo", "show level", "print *(int *)0",
             "with level low -- show level", "print $count(1) + $count($count(2), 3)",
             "print 0 && $count()", "print $count()", "whatis $count()", "nonsense",
             "if 0\necho a\nelse\necho b\nend", "thread apply all -s -q greet throw",
             "frame apply 2 -s -q python gdb.execute('output 5')", "bt 2"):
    attempt(line)

for kind in ("BOOLEAN AUTO_BOOLEAN UINTEGER INTEGER ZUINTEGER_UNLIMITED STRING STRING_NOESCAPE "
             "FILENAME").split():
    name = "my-" + kind.lower()
    gdb.Parameter(name, gdb.COMMAND_DATA, getattr(gdb, "PARAM_" + kind))
    for text in "", "0", "-1", "unlimited", "'\\t'":
        attempt(f"set {name} {text}")
        attempt(f"show {name}")
        print(repr(gdb.parameter(name)))

with gdb.with_parameter("print elements", None):
    print(gdb.parameter("print elements"))
for name in "print elements", "print pretty", "print max-depth", "language", "logging enabled":
    print(name, repr(gdb.parameter(name)))
