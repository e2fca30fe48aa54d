#!/usr/bin/python3
"""check_docs.py: keeps the manual short, and its links whole. Run it at the top of the tree.

The pages directly in docs/ are for reading, so they have a limit on words, counted as by `wc -w`.
Every page must be linked from another. Links, and the pages that code names, must exist.
"""

import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

MOST_WORDS_IN_A_PAGE = 2000
MOST_WORDS_IN_ALL = 22000

README = Path("README.md")
PAGES = [README, *sorted(Path("docs").rglob("*.md"))]
CODE_FOLDERS = ("cmd", "core", "dwarf", "index", "tests")


def prose(page: Path) -> str:
    return re.sub(r"^ *```.*?^ *```", "", page.read_text(), flags=re.M | re.S)


def anchors(page: Path) -> set[str]:
    """As GitHub makes them from the headings."""
    headings = re.findall(r"^#+ (.*)", prose(page), flags=re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page: Path) -> Iterator[tuple[Path, str]]:
    """The file and the anchor of each link within the tree."""
    text = re.sub(r"`[^`\n]*`", "", prose(page))
    for target in re.findall(r"\]\(([^)\s:]+)\)", text):
        name, _, anchor = target.partition("#")
        yield Path(os.path.normpath(page.parent / name)) if name else page, anchor


def check_lengths() -> Iterator[str]:
    counts = {page: len(page.read_text().split()) for page in Path("docs").glob("*.md")}
    for page, count in sorted(counts.items()):
        if count > MOST_WORDS_IN_A_PAGE:
            yield f"{page}: {count} words, more than {MOST_WORDS_IN_A_PAGE}"
    if sum(counts.values()) > MOST_WORDS_IN_ALL:
        yield f"docs: {sum(counts.values())} words, more than {MOST_WORDS_IN_ALL}"


def check_links() -> Iterator[str]:
    unlinked = set(PAGES) - {README}
    for page in PAGES:
        for target, anchor in links(page):
            if not target.exists():
                yield f"{page}: there is no {target}"
            elif anchor and anchor not in anchors(target):
                yield f"{page}: {target} has no #{anchor}"
            if target != page:
                unlinked.discard(target)
    for page in sorted(unlinked):
        yield f"{page}: no page links to it"


def check_mentions() -> Iterator[str]:
    files = [file for folder in CODE_FOLDERS for file in sorted(Path(folder).rglob("*"))]
    for file in filter(Path.is_file, [Path("Makefile"), Path("docs/fastbt.1"), *files]):
        for name in re.findall(r"\bdocs/[\w/-]+\.md", file.read_text(errors="replace")):
            if not Path(name).exists():
                yield f"{file}: there is no {name}"


def main() -> int:
    findings = [*check_lengths(), *check_links(), *check_mentions()]
    for finding in findings:
        print(finding, file=sys.stderr)
    return 1 if findings else 0


if __name__ == "__main__":
    sys.exit(main())
