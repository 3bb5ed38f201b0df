# Usage: sh mutant.sh NAME -w0|-d
# Each mutant breaks one clause in one direction, and is plain base64 in the other.
export LC_ALL=C
case "$1 $2" in
  "drops-cr -w0")       tr -d '\r' | base64 -w0 ;;
  "url-alphabet -w0")   base64 -w0 | tr '+/' '\055_' ;;
  "one-pad-only -w0")   printf %s "$(base64 -w0 | sed 's/Q==$/Q=/')" ;;
  "spare-bit-set -w0")  printf %s "$(base64 -w0 | sed 's/w==$/x==/')" ;;
  "wraps-at-76 -w0")    printf %s "$(base64 -w76)" ;;
  "swaps-62-and-63 -d") tr '+/' '/+' | base64 -d ;;
  "pad-is-data -d")     tr = A | base64 -d ;;
  "skips-spaces -d")    tr -d ' ' | base64 -d ;;
  *)                    shift; exec base64 "$@" ;;
esac
