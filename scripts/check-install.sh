#!/usr/bin/env bash
# Installs the committed tree as a user would, into clean environments outside the checkout, and uses each.
#   scripts/check-install.sh [wheel] [git]      PYTHON=python3.14 chooses the interpreter
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
python=${PYTHON:-python3}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
git clone --quiet "$root" clone
(($#)) || set -- wheel git

for source in "$@"; do
  "$python" -m venv "$source"
  case $source in
    wheel) "$source/bin/pip" wheel --quiet --no-deps --wheel-dir dist ./clone && package=$(echo dist/*.whl) ;;
    git) package="git+file://$scratch/clone" ;;
    *) echo "unknown source: $source" >&2 && exit 2 ;;
  esac
  "$source/bin/pip" install --quiet --constraint clone/constraints.txt "$package"
  "$source/bin/python" -I "$root/scripts/use_installation.py"
  echo "installed from $source and used, on $("$source/bin/python" --version)"
done
