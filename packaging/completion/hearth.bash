# shellcheck shell=bash
# Completion of hearth and hearthd in bash.
_hearth() {
  local words=() joined='' word at
  # Bash splits --server=HOST:PORT at each = and :, so those words are put together again.
  for ((at = 0; at <= COMP_CWORD; at++)); do
    word=${COMP_WORDS[at]}
    if [[ $word == [=:] || ($joined && $word) ]]; then words[-1]+=$word; else words+=("$word"); fi
    if [[ $word == [=:] ]]; then joined=yes; else joined=; fi
  done
  mapfile -t COMPREPLY < <("${BASH_SOURCE[0]%/*}/../../hearth/complete" "${words[@]}")
  COMPREPLY=("${COMPREPLY[@]#*=}")
}
complete -o default -F _hearth hearth hearthd
