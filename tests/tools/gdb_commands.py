"""A gdb script: runs each line of standard input as a command, and ends at the first that fails."""

import sys

import gdb

for command in sys.stdin:
    gdb.execute(command)
    gdb.flush()
