#!/usr/bin/env bash
# shellcheck source=tests/web/lib.sh
source "$(dirname "$0")/lib.sh"
need_program node
need_program chromium
[[ -d $SOURCE_DIR/tests/web/node_modules/playwright-core ]] || skip "playwright-core is not installed (npm ci --prefix tests/web)"

test_in_chromium() {
    start_server --host 127.0.0.1
    node "$SOURCE_DIR/tests/web/browser_test.js" "$URL"
    stop_server
}

run_tests
