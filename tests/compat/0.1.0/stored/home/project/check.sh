if grep -q migrate; then echo 'from check.sh' >&2; exit 2; fi
