# Shared by the benchmarks. They use the programs that scripts/test has built, or those under $BUILD.
set -euo pipefail
here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
build=${BUILD:-$here/../build}
scratch=$(mktemp -d)
trap 'rm -r "$scratch"' EXIT

# The ways to run a program.
native() { "$@"; }
order_only() { "$build/bin/gputrace" --no-cupti "$@"; }
default() { "$build/bin/gputrace" "$@"; }
every_kernel() { "$build/bin/gputrace" --every-kernel "$@"; }

# compare TITLE COMMAND...: runs the command in each of $ways in turn, $rounds times. The command
# prints lines of a name and a number. For each name and way, this prints the median, the range
# and the ratio to the first way. $around may name a function that wraps each run.
compare() {
  local title=$1 round way
  shift
  : >"$scratch/results"
  for ((round = 0; round < ${rounds:?}; ++round)); do
    for way in ${ways:?}; do
      ${around:-} "$way" "$@" 2>/dev/null |
        awk -v way="$way" 'NF == 2 && $2 + 0 == $2 { print $1, way, $2 }' >>"$scratch/results"
    done
  done
  echo "$title"
  sort -g -k 3 "$scratch/results" | awk -v ways="$ways" '
    { names[$1]; values[$1, $2, ++count[$1, $2]] = $3 }
    END {
      total = split(ways, way)
      for (name in names) for (i = 1; i <= total; ++i) {
        n = count[name, way[i]]
        median = (values[name, way[i], int((n + 1) / 2)] + values[name, way[i], int(n / 2) + 1]) / 2
        if (i == 1) base = median
        printf "  %-16s %-12s %10.3f  (%.3f to %.3f)  %+9.3f  %.3f x\n", name, way[i], median,
          values[name, way[i], 1], values[name, way[i], n], median - base, median / base
      }
    }'
}
