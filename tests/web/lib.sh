# shellcheck shell=bash
# The end-to-end harness, with a server.
# shellcheck source=tests/cli/lib.sh
source "$(dirname "${BASH_SOURCE[0]}")/../cli/lib.sh"
unset LANESMITH_TOKEN
export no_proxy='*'

# start_server [FLAG...]: serves ./db on loopback, and sets URL, which ends with a slash, and SERVER.
start_server() {
    rm -f url
    mkfifo url
    lanesmith serve --db db --port 0 "$@" >url &
    SERVER=$!
    read -r URL <url
    [[ $URL == http://127.0.0.1:*/ ]] || fail "the server printed '$URL'"
}

# A clean exit shows that the sanitizers found no leak.
stop_server() {
    kill -TERM "$SERVER"
    wait "$SERVER" || fail "the server exited with status $?"
}
