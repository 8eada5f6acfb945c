#!/bin/sh
# Writes random secrets to .env in the current folder, for docker compose. An existing file is never overwritten.
set -eu -o noclobber
umask 077
secret() { od -An -N24 -tx1 /dev/urandom | tr -d ' \n'; }
printf 'POSTGRES_PASSWORD=%s\nLEXIGAUGE_WORKER_TOKEN=%s\n' "$(secret)" "$(secret)" >.env
