%YAML 1.2
---
# remark
a: &x [1, "two # no", {b: c}] # yes
d: |
  text # kept

e: *x
? f
: !!str g
...
