#!/bin/sh
# Cargo runs the compiler through this script in `./run test`.
#
# Cargo optimises a package's tests as it does its library. The core's tests spend nearly all their
# time in the library, so optimising their own code would cost far more than it saves.
for argument; do
  [ "$argument" != --test ] || exec "$@" -C opt-level=0
done
exec "$@"
