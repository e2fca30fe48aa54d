"""Keeps and drops objects at random while cores come and go. SEED and STEPS choose the run.

N.core is of script_frames.cc, run with the argument N. Each kept object comes with a check of what
it must say: a value stays that of its own core, and a symbol or a block follows the loaded one.
"""
import gc
import os
import random

import gdb

chance = random.Random(int(os.environ.get("SEED", 1)))
loaded = 1  # 0 for no core
kept = []


def frame_named(name):
    frame = gdb.newest_frame()
    while frame.name() != name:
        frame = frame.older()
    return frame


def keep_lazy_value():
    order, own = gdb.parse_and_eval("first"), loaded
    return lambda: (int(order["quantity"]), int(order["next"]["quantity"])) == (own, own + 100)


def keep_local():
    number, own = frame_named("in_c").read_var("number"), loaded
    return lambda: int(number + 1) == own + 1 and str(number.type) == "int"


def keep_type():
    pointer = gdb.lookup_type("shop::Order").pointer()
    return lambda: pointer.target().keys() == ["quantity", "next", "count"]


def keep_field():
    field = gdb.parse_and_eval("first").type.fields()[1]
    return lambda: (str(field.type), str(field.parent_type)) == ("shop::Order *", "shop::Order")


def keep_old_type_for_new_values():
    array = gdb.lookup_type("shop::Order").array(0).pointer()
    return lambda: gdb.parse_and_eval("&first").cast(array).dereference()[0]["quantity"] == loaded


def keep_frame():
    frame, own = frame_named("in_c"), loaded

    def check():
        if loaded == own:
            return int(frame.read_var("number")) == own
        try:
            return not frame.is_valid() and not frame.pc()
        except gdb.error as error:
            return str(error) == "Frame is invalid."

    return check


def keep_global():
    symbol = gdb.lookup_global_symbol("generation")
    return lambda: int(symbol.value()) == loaded and symbol.symtab.objfile.is_valid()


def keep_block():
    block = frame_named("in_c").block()
    return lambda: block.start == int(gdb.parse_and_eval("(long) in_c")) and (
        not loaded or int(block["number"].value(frame_named("in_c"))) == loaded)


def keep_line():
    place = frame_named("in_c").find_sal()
    return lambda: gdb.find_pc_line(place.pc).line == place.line == 15


def keep_thread():
    thread, own = gdb.selected_thread(), loaded
    return lambda: thread.is_valid() == (loaded == own)


def keep_memory():
    view, own = gdb.selected_inferior().read_memory(gdb.parse_and_eval("&generation"), 4), loaded
    return lambda: view[0] == bytes([own])


def change_program():
    global loaded
    command = chance.choice(["set debug-file-directory /nowhere", "file prog", "core-file",
                             "set backtrace past-main on", "set backtrace past-main off",
                             *["core-file N.core"] * 5])
    if command.startswith("core-file"):
        loaded = chance.randint(1, 2) if "N" in command else 0
    gdb.execute(command.replace("N", str(loaded)), to_string=True)


keepers = [function for name, function in globals().items() if name.startswith("keep_")]
checked = set()
for step in range(int(os.environ.get("STEPS", 600))):
    draw = chance.random()
    if draw < 0.07:
        change_program()
    elif draw < 0.08:
        gc.collect()
    elif draw < 0.4 and loaded:
        keeper = chance.choice(keepers)
        kept.append((keeper.__name__, keeper()))
    elif draw < 0.6 and kept:
        kept.pop(chance.randrange(len(kept)))
    elif kept:
        name, check = chance.choice(kept)
        assert check(), f"step {step}: {name}, with core {loaded}"
        checked.add(name)
print(f"checked {len(checked)} kinds of {len(keepers)}")
