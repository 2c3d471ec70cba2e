# Turns the --help of every command into roff. A setting is described once, after the commands.

/^Usage: / { part = "summary"; sub(/^Usage: /, ""); print ".SS " $0; next }
/^Options:/ { part = "options"; next }
/^Settings/ { part = "settings"; printf ".PP\nSettings:"; separator = " "; next }
/^Examples?:/ { part = "example"; print "."; next }
/^$/ { next }

part == "summary" { print "\\&" $0 }
part == "options" && /^  \\-/ { print ".TP\n.B" $0; next }
part == "options" { sub(/^ +/, ""); print "\\&" $0 }
part == "example" { sub(/^ +/, ""); print ".IP\n\\f[I]" $0 "\\f[]" }

part == "settings" && /^  \\-/ {
    printf "%s%s", separator, $1
    separator = ", "
    is_new = !seen[$1]++
    if (is_new)
        settings = settings ".TP\n.B" $0 "\n"
    next
}
part == "settings" && is_new { sub(/^ +/, ""); settings = settings "\\&" $0 "\n" }

END {
    print ".SH SETTINGS"
    print "Each is a flag or an environment variable, and the flag wins."
    print "A variable marked [_FILE] can instead name a file that holds the value."
    printf "%s", settings
}
