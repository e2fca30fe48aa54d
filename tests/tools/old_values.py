#!/usr/bin/python3
"""old_values.py FASTBT SEED ROUNDS: random prints, changes of files and uses of old values.

Run it beside `prog` from ledger.c, its cores `core` and `core2`, and a filled cache `sound`. Each
script runs with no cache and with a damaged one. The two must print the same, and an old value must
print as it first did.
"""

import random
import re
import shutil
import subprocess
import sys
from pathlib import Path

# As in gdb, a variable that is given an array keeps a pointer, so these are kept in the history.
ARRAYS = ["account->entries", "*account->entries@2"]
VALUES = ["*account", "*account->branch", "account->owner", "head_office",
          "account->entries[$i++ % 2]", "$eflags", "$pc", "$_siginfo._sifields._sigfault",
          "(struct entry *)0", "pad17", "pad900", "&pad2500"]
CHANGES = ["set sysroot /", "set solib-search-path /nonexistent", "file prog", "core-file core",
           "core-file core2", "set debug-file-directory /nonexistent", "set backtrace past-main on",
           "set backtrace past-main off"]
USES = ["ptype {}", "whatis &{}", "p sizeof({})", "p {}.branch->parent->town", "p *{}", "p/x {}",
        "p {}.entries[1].currency", "ptype {}.entries[0].check", "set $kept = {}", "p $kept",
        "p (typeof({}) *)0", "p {}.a900"]


def script(rng):
    """The commands, and for each old value that is printed again, the two marks to compare."""
    commands, pairs, kept = ["set $i = 0"], [], {}
    for step in range(60):
        commands.append(f"echo @{step}\\n")
        choice = rng.random()
        if step < len(ARRAYS):
            commands += [f"p {ARRAYS[step]}", "echo @\\n"]
            kept[step] = f"${step + 1}"
        elif choice < 0.3:
            commands += [f"p {rng.choice(VALUES)}", "echo @\\n", f"set $v{step} = $"]
            kept[step] = f"$v{step}"
        elif choice < 0.5:
            commands.append(rng.choice(CHANGES))
        elif choice < 0.75:
            old = rng.choice(list(kept))
            commands += [f"p {kept[old]}", "echo @\\n"]
            pairs.append((old, step))
        else:
            commands.append(rng.choice(USES).format(rng.choice(list(kept.values()))))
    return commands + ["p $i"], pairs


def damage(rng):
    shutil.rmtree("hurt", ignore_errors=True)
    shutil.copytree("sound", "hurt")
    path = rng.choice(sorted(Path("hurt").iterdir()) + sorted(Path("hurt").glob("*.types")) * 4)
    data = bytearray(path.read_bytes())
    for _ in range(rng.choice([1, 4, 16])):
        data[rng.randrange(len(data))] ^= 0x5a
    path.write_bytes(data)


def run(fastbt, options, commands):
    words = [word for command in commands for word in ("-ex", command)]
    result = subprocess.run([fastbt, *options, "-batch", *words, "prog", "core"], text=True,
                            stdout=subprocess.PIPE, stderr=subprocess.STDOUT)
    assert result.returncode == 0, result.stdout
    return result.stdout


def main():
    fastbt, seed, rounds = sys.argv[1], int(sys.argv[2]), int(sys.argv[3])
    compared = met_damage = 0
    for number in range(seed, seed + rounds):
        rng = random.Random(number)
        commands, pairs = script(rng)
        damage(rng)
        hurt_before = {path.name: path.read_bytes() for path in Path("hurt").iterdir()}
        plain = run(fastbt, ["--no-cache"], commands)
        hurt = run(fastbt, ["--cache-dir", "hurt"], commands)
        assert hurt == plain, f"seed {number}:\n{plain}\nwith a damaged cache:\n{hurt}"
        met_damage += hurt_before != {path.name: path.read_bytes()
                                      for path in Path("hurt").iterdir()}
        shown = dict(re.findall(r"^@(\d+)\n\$\d+ = (.*)\n@$", plain, re.MULTILINE))
        for old, new in pairs:
            assert shown[str(old)] == shown[str(new)], f"seed {number}, {old} and {new}:\n{plain}"
            compared += 1
    print(f"{compared} old values, {met_damage} damaged caches")


main()
