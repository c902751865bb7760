# shellcheck shell=bash
# Sourced first by every script: strict mode, the checkout as the working folder, and --help.
set -euo pipefail

# A script's opening comment is its manual.
if [[ ${1-} == -h || ${1-} == --help ]]; then
  sed -n '2,/^[^#]/s/^# \?//p' "$0"
  exit
fi

cd "$(dirname "${BASH_SOURCE[0]}")/../.."

# Downloaded tools and clang-tidy's results, which every checkout shares.
cache=${HEARTH_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/hearth}
PATH=$PATH:$cache/tools/bin:/usr/local/cuda/bin
PATH=$PATH:$cache/servers/haproxy/usr/sbin:$cache/servers/prometheus/usr/bin

die() {
  echo "${0##*/}: $*" >&2
  exit 1
}

# build_folder PRESET, as in CMakePresets.json.
build_folder() {
  if [[ $1 == default ]]; then echo build; else echo "build-$1"; fi
}

# How many compilers to run at once: one for each core, if each can have 2 GiB.
job_count() {
  local kib limit jobs
  kib=$(awk '/^MemAvailable:/ { print $2 }' /proc/meminfo)
  limit=$(cat /sys/fs/cgroup/memory.max 2> /dev/null || true)
  if [[ $limit =~ ^[0-9]+$ ]] && ((limit / 1024 < kib)); then kib=$((limit / 1024)); fi
  jobs=$((kib >> 21 < $(nproc) ? kib >> 21 : $(nproc)))
  echo "${HEARTH_JOBS:-$((jobs > 1 ? jobs : 1))}"
}
