# shellcheck shell=bash
# Sourced before a page's commands, on a network of their own and in a folder of their own.
set -u -o pipefail

# Brings up loopback, by SIOCSIFFLAGS.
"$PYTHON" -c 'import fcntl, socket, struct
fcntl.ioctl(socket.socket(), 0x8914, struct.pack("16sH22x", b"lo", 0x41))'

# start_daemon NAME FLAG...: starts a small one, and returns when it is ready.
start_daemon() {
  local name=$1 setting
  shift
  for setting in "--backend $BACKEND" "--threads 2" "--memory 1GiB"; do
    [[ " $* " == *" ${setting% *} "* ]] || set -- "$@" "${setting% *}" "${setting#* }"
  done
  : > "$name.out"
  "$(type -P hearthd)" "$@" > "$name.out" 2> "$name.log" &
  until grep --quiet --line-regexp ready "$name.out"; do
    kill -0 $! || { cat "$name.log" && return 3; }
    sleep 0.02
  done
}

# Each of a page's daemons takes the place of the last.
hearthd() {
  if [[ -n ${daemon-} ]]; then kill "$daemon" && wait "$daemon"; fi
  start_daemon hearthd "$@" || return
  daemon=$!
  cat hearthd.out
}

# What some examples take as given.

make_certificates() {
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=hearth \
    -addext subjectAltName=IP:127.0.0.1 -keyout server.key -out server.crt
  cp server.crt ca.crt
}

start_second_daemon() { start_daemon second --listen 127.0.0.1:7413 --metrics off; }

# Sets `job` to the number of one that waits.
start_job() {
  hearth queue pop jobs -n 1000
  hearth queue pop jobs --wait 1h &
  until job=$(hearth top --json --interval 10ms | grep -oP '"id":\K\d+'); do sleep 0.02; done
  export job
}
