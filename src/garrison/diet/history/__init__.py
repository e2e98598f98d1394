"""How instruction documents grew, read from git's objects with no checkout.

`selection` says which paths count, `log` lists their changes, `blobs` measures each version once, and `lineage` strings
the versions into documents. `engine` runs those four. `trends` and `page` work from its result.
"""
