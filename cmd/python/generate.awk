# Makes the tables of generated.h from names.h, which comes first, and the Python files.

BEGIN { print "#include \"cmd/python/generated.h\"" }

FILENAME ~ /names[.]h$/ {
    if ($3 ~ /^LOADED/) {
        print "void *libpython_" $2 ";"
        names = names "{\"" $2 "\", &libpython_" $2 "},\n"
    }
    next
}

FNR == 1 {
    path = FILENAME
    sub(/^cmd\/python\/lib\//, "", path)
    print (files++ ? "}," : "const struct embedded_file embedded_files[] = {")
    print "{\"" path "\","
}

{
    gsub(/[\\"?]/, "\\\\&")
    print "\"" $0 "\\n\""
}

END { print "}, {0}};\nconst struct libpython_name libpython_names[] = {\n" names "{0}};" }
