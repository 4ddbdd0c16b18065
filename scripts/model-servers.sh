# shellcheck shell=bash
# Sourced by the scripts beside it. Starts model servers on free loopback ports and stops them on exit.

readonly models="${XDG_CACHE_HOME:-$HOME/.cache}/vault-skills/models"
mkdir -p "$models"
scratch=$(mktemp -d)
readonly scratch
servers=()

stop_servers() {
  local pid
  for pid in "${servers[@]}"; do
    kill "$pid" 2>/dev/null || true
  done
  wait
  rm -rf "$scratch"
}
trap stop_servers EXIT
trap 'exit 130' INT
trap 'exit 143' TERM

fail() {
  echo "error: $1" >&2
  exit 1
}

# Runs a command, and shows its output only if it fails.
logged() {
  local log=$scratch/$1.log
  shift
  "$@" >"$log" 2>&1 || fail "$* failed: $(tail -n 20 "$log")"
}

# Prints the address that a server given port 0 says it listens on, once `path` answers there.
await_server() {
  local name=$1 pid=$2 path=$3 address
  for _ in {1..600}; do
    kill -0 "$pid" 2>/dev/null || break
    address=$(sed -nE 's|.*[Ll]istening on (http://)?(127\.0\.0\.1:[1-9][0-9]*).*|http://\2|p;T;q' "$scratch/$name.log")
    if [[ -n $address ]] && curl --fail --silent --noproxy '*' --output /dev/null "$address$path"; then
      echo "$address"
      return
    fi
    sleep 0.2
  done
  fail "$name did not start: $(tail -n 20 "$scratch/$name.log")"
}

# Ollama writes a key under $HOME, so it gets a home of its own.
ollama() {
  HOME=$scratch OLLAMA_HOST=$ollama_url "$models/ollama/bin/ollama" "$@"
}

# Sets ollama_url.
start_ollama() {
  : >"$scratch/ollama.log"
  HOME=$scratch OLLAMA_HOST=127.0.0.1:0 OLLAMA_NO_CLOUD=1 OLLAMA_MODELS=$models/store \
    "$models/ollama/bin/ollama" serve >>"$scratch/ollama.log" 2>&1 &
  servers+=($!)
  ollama_url=$(await_server ollama $! /api/tags)
}

# Sets llama_url.
start_llama_server() {
  : >"$scratch/llama-server.log"
  "$models/llama/bin/llama-server" --model "$models/smol.gguf" --alias smol --host 127.0.0.1 --port 0 \
    --ctx-size 4096 --parallel 1 --threads 1 --offline --no-ui >>"$scratch/llama-server.log" 2>&1 &
  servers+=($!)
  # shellcheck disable=SC2034 # read by the script that sources this one
  llama_url=$(await_server llama-server $! /health)
}
