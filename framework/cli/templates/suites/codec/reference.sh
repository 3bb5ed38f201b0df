# A correct implementation: input on stdin, output on stdout, exit code 3 to refuse.
export LC_ALL=C
# The dot keeps final newlines from being dropped.
input=$(cat; echo .)
[ -z "$(printf %s "$input" | tr -d '\000-\177')" ] || { echo "not ASCII" >&2; exit 3; }
printf %s "${input%.}" | tr a-z A-Z
