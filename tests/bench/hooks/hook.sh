#!/bin/sh
# The usual hand-written hook.
case $(jq -r .tool_input.command) in
*"npm publish"* | *"cargo publish"*) echo "Leave that to CI." >&2 && exit 2 ;;
esac
