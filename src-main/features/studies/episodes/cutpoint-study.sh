#!/usr/bin/env bash
# An agent's way to its episode. It needs only bash, which can open a connection by itself.
export LC_ALL=C
# Filled in for each episode, since some agents keep variables that look secret from their commands.
port='{port}'
token='{token}'

case "$1:$#" in
  status:1) body= ;;
  measure:*) body="${*:2}" ;;
  submit:2)
    case "$2" in
      ridge_main | ridge_pair) body=$2 ;;
      *) body=$(cat -- "$2") || exit 2 ;;
    esac
    ;;
  *)
    echo 'Usage: cutpoint-study status | measure MASK... | submit FILE|-|ridge_main|ridge_pair' >&2
    exit 2
    ;;
esac

exec 3<> "/dev/tcp/127.0.0.1/$port" || exit 2
printf 'POST /%s HTTP/1.0\r\nAuthorization: Bearer %s\r\nContent-Length: %s\r\n\r\n%s' \
  "$1" "$token" "${#body}" "$body" >&3
read -r _ status _ <&3
while read -r header <&3 && [ "${#header}" -gt 1 ]; do :; done
if [ "$status" = 200 ]; then exec cat <&3; fi
cat <&3 >&2
exit 1
