# Turns builtin.rules into C, because parsing it would take most of a small core's summary.
# A test holds the result against rules_parse.
BEGIN {
    print "#include \"cmd/engine/cause/rules.h\"\n"
    print "const struct frame_rule builtin_rules[] = {"
}

/^[a-z]/ {
    roles = ($1 == "assertion" ? "ROLE_REPORTER | " : "") "ROLE_" toupper($1)
    pattern = $0
    sub(/^[a-z]+ +[a-z]+ +/, "", pattern)
    match(pattern, /[^*?]+/)
    printf "    {%s, BY_%s, \"%s\", \"%s\"},\n", roles, toupper($2), pattern,
        substr(pattern, RSTART, RLENGTH)
}

END { print "    {0},\n};" }
