#!/bin/bash
# The shipped unit, as it is installed.
# shellcheck source=tests/vm/guest.bash
source guest.bash

install_fastbt
check 'the unit starts' start_watcher
install service /usr/local/bin/billing
systemd-run --quiet --unit billing /usr/local/bin/billing --token=SESAME
check 'a crash gets a backtrace' entries_match /usr/local/bin/billing '#0 [^#]*charge'
