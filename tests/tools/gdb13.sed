# For sed -E: puts what a newer gdb prints into the words of gdb 13, which is fastbt's reference.
# A rule changes only the wording, never a name, a value or a place.

# gdb 18 numbers new threads, and says where a local is declared if two have one name.
s/^(\[New (LWP|Thread|process) .*) \(id [0-9]+\)\]$/\1]/
s/\t<[^<>]+:[0-9]+(, shadowed)?>$//
