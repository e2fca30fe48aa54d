#!/usr/bin/python3
"""compare_entries.py FASTBT FOLDER...: does the way into compressed DWARF change an answer?

Each file in the folders that has a zlib .debug_info is asked about a sample of its functions, in
runs of a few addresses and without a cache, so that each run enters the stream anew. A copy that
elfutils has inflated from the start must give the same answers. Exits 1 if one differs.
"""

import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

ADDRESSES_IN_A_RUN = 4
BYTES_FOR_A_RUN = 16 << 20
COMPRESSED_INFO = re.compile(r"\] \.debug_info\n.*\n.*COMPRESSED\n +ZLIB, ([0-9a-f]+)")


def output_of(*command: str | Path) -> str:
    return subprocess.run(command, capture_output=True, text=True, errors="replace").stdout


def sample(file: Path, count: int) -> list[str]:
    lines = map(str.split, output_of("nm", "--print-size", "--no-sort", file).splitlines())
    code = [(int(words[0], 16), int(words[1], 16)) for words in lines
            if len(words) == 4 and words[2] in "tTwW"]
    chance = random.Random(file.name)
    return [hex(start + chance.randrange(size or 1))
            for start, size in chance.sample(code, min(count, len(code)))]


def answers(fastbt: str, file: Path, addresses: list[str]) -> tuple[str, int]:
    """Also how often the stream was entered."""
    command = [fastbt, "addr2line", "--no-cache", "--verbose", "-afi", "-e", str(file), *addresses]
    run = subprocess.run(command, capture_output=True, text=True, errors="replace")
    if run.stdout.count("0x") < len(addresses):
        sys.exit(f"{file}: no answer:\n{run.stderr}")
    return f"{run.stdout}status {run.returncode}", run.stderr.count("fastbt: entered ")


def main() -> int:
    if len(sys.argv) < 3:
        sys.exit(__doc__)
    fastbt, *folders = sys.argv[1:]
    files = {path.name: path for folder in folders for path in Path(folder).rglob("*")
             if path.is_file()}
    compared = asked = entries = differences = 0
    for file in sorted(files.values()):
        found = COMPRESSED_INFO.search(output_of("readelf", "-tW", file))
        runs = 1 + int(found[1], 16) // BYTES_FOR_A_RUN if found else 0
        addresses = sample(file, runs * ADDRESSES_IN_A_RUN) if runs else []
        if not addresses:
            continue
        with tempfile.TemporaryDirectory() as folder:
            plain = Path(folder) / file.name
            subprocess.run(["eu-elfcompress", "-t", "none", "-o", plain, file], check=True)
            for at in range(0, len(addresses), ADDRESSES_IN_A_RUN):
                some = addresses[at:at + ADDRESSES_IN_A_RUN]
                answer, count = answers(fastbt, file, some)
                entries += count
                if answer != answers(fastbt, plain, some)[0]:
                    differences += 1
                    print(f"{file} differs at one of {' '.join(some)}")
        compared += 1
        asked += len(addresses)
    print(f"{compared} files, {asked} addresses, {entries} entries, {differences} differences")
    return int(differences > 0 or compared == 0)


if __name__ == "__main__":
    sys.exit(main())
