"""Walks the list of long_list.c, as scripts commonly do."""
import gdb

node, count, total = gdb.parse_and_eval("head"), 0, 0
while node != 0:
    entry = node.dereference()
    count += 1
    total += int(entry["number"])
    node = entry["next"]
print(count, "nodes, total", total)
