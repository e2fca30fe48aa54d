#!/usr/bin/env python3
"""Scores the `Why:` lines on generated faults: each is named, unnamed or wrong.

Fails if one is wrong, or if too few are named. Programs and cores are kept in FOLDER, so a second
run only asks fastbt again.
"""
import argparse
import collections
import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from faulting_programs import BAD, FREED, Case, translation_unit

CRASH_SH = Path(__file__).resolve().parent / "crash.sh"
LEVELS = ["-O0", "-O1", "-O2"]
COMPILERS = {
    "x86-64": ["gcc", "clang-19", "g++", "clang++-19"],
    "aarch64": ["aarch64-linux-gnu-gcc -static", "clang-19 --target=aarch64-linux-gnu -static"],
}
# The members through which libstdc++'s smart pointers and vectors reach what they hold.
LIBRARY_MEMBER = re.compile(r"(\.|->)(_M_\w+|get\(\))")
UNKNOWN = "nothing that the model knows"


def step(value: object, key: str, variables: dict) -> object:
    if key.startswith("["):
        index = int(key[1:-1]) if key[1:-1].isdigit() else variables.get(key[1:-1])
        return value[index] if isinstance(value, list) and index in range(len(value)) else UNKNOWN
    return value.get(key, UNKNOWN) if isinstance(value, dict) else UNKNOWN


def meaning(expression: str, case: Case) -> object:
    """What the model has for an expression of variables, members and elements."""
    plain = LIBRARY_MEMBER.sub("", expression)
    if not re.fullmatch(r"\w+((\.|->)\w+|\[\w+\])*", plain):
        return UNKNOWN
    keys = re.findall(r"\[\w+\]|\w+", plain)
    value = case.variables if keys[0] in case.variables else case.variables.get("this")
    for key in keys:
        value = step(value, key, case.variables)
    return value


def is_passed(call: dict, case: Case) -> bool:
    given = meaning(call["expression"], case) if call["expression"] else BAD
    return given is BAD or isinstance(given, dict)


def is_true(line: dict, case: Case) -> bool:
    value = meaning(line["expression"], case) if line["expression"] else None
    if line["kind"] == "freed":
        return case.harm == "freed" and (not line["expression"] or
                                         isinstance(value, dict) and FREED in value)
    if line["kind"] == "bad-header":
        return case.harm == "overrun"
    if (line["neighbour"] and case.harm != "overrun") or (line["home"] and case.harm != "freed"):
        return False
    if not all(is_passed(call, case) for call in line["passed"]):
        return False
    harms = {"null": ["null"], "zero": ["null"], "text": ["text", "overrun"], "poison": ["poison"],
             "pointer": ["wild", "freed", "text", "poison", "overrun"]}
    return case.harm in harms.get(line["kind"], []) and (not line["expression"] or value is BAD)


def judge(lines: list[dict], case: Case) -> str:
    if not all(is_true(line, case) for line in lines):
        return "wrong"
    return "named" if any(line["expression"] for line in lines) else "unnamed"


def build(command: str, cases: list[Case], folder: Path) -> Path:
    source = translation_unit(cases)
    digest = hashlib.sha256((command + source).encode()).hexdigest()[:8]
    home = folder / f"{command.split()[0]}{command.split()[-1]}-{digest}"
    if not (home / "prog").exists():
        home.mkdir(parents=True, exist_ok=True)
        name = "prog.cc" if cases[0].is_cxx else "prog.c"
        (home / name).write_text(source)
        subprocess.run([*command.split(), "-g", "-w", name, "-o", "prog"], cwd=home, check=True)
    return home


def core_of(case: Case, home: Path, processor: str) -> Path:
    core = home / f"{case.number}.core"
    if not core.exists():
        crash = "crash_aarch64 -s 65536" if processor == "aarch64" else "crash"
        subprocess.run(["bash", "-c", f'source "$0" && {crash} ./prog "$1" && mv core "$1.core"',
                        CRASH_SH, str(case.number)], cwd=home, check=True)
    return core


def score(command: str, cases: list[Case], options: argparse.Namespace) -> list[str]:
    home = build(command, cases, options.folder)
    environment = {**os.environ, "DEBUGINFOD_URLS": "",
                   "XDG_CACHE_HOME": str(options.folder / "cache")}
    verdicts = []
    for case in cases:
        core = core_of(case, home, options.processor)
        answer = subprocess.run([options.fastbt, "--json", core, home / "prog"], env=environment,
                                stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, check=False)
        lines = json.loads(answer.stdout)["cause"].get("why", []) if answer.stdout else None
        verdicts.append("wrong" if lines is None else judge(lines, case))
        if verdicts[-1] != "named" or options.verbose:
            said = " | ".join(line["text"] for line in lines or [])
            print(f"{verdicts[-1]}: {core} ({' '.join(case.shape)}) {said}\n", end="")
    return verdicts


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("fastbt", type=os.path.abspath)
    parser.add_argument("folder", type=lambda text: Path(text).resolve())
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--count", type=int, default=300)
    parser.add_argument("--processor", choices=COMPILERS, default="x86-64")
    parser.add_argument("--only", default="", help="a pattern for the builds, such as 'gcc -O2'")
    parser.add_argument("--least", type=int, default=85, help="the percentage to be named")
    parser.add_argument("--verbose", action="store_true", help="list the named ones too")
    options = parser.parse_args()
    commands = [f"{compiler} {level}" for compiler in COMPILERS[options.processor]
                for level in LEVELS]
    builds = collections.defaultdict(list)
    for number in range(options.count):
        command = commands[number % len(commands)]
        if re.search(options.only, command):
            builds[command].append(
                Case(options.seed, number, "++" in command, options.processor == "x86-64"))
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        scores = list(pool.map(lambda command: score(command, builds[command], options), builds))
    for command, verdicts in zip(builds, scores):
        print(f"{command}: {verdicts.count('named')} of {len(verdicts)}")
    total = collections.Counter(verdict for verdicts in scores for verdict in verdicts)
    print(f"named {total['named']}, unnamed {total['unnamed']}, wrong {total['wrong']}")
    is_enough = total["named"] * 100 >= max(options.least * total.total(), 1)
    return 0 if is_enough and not total["wrong"] else 1


if __name__ == "__main__":
    sys.exit(main())
