# A correct implementation, unless it is given --lines. It starts in the case's own directory.
lines=1
[ "$1" != --lines ] || { lines=$2; shift 2; }
[ -f "$1" ] || { echo "no such file" >&2; exit 3; }
head -n "$lines" "$1"
