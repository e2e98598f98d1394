"""Distilling without being asked.

    shim (sh, `sift.sh`) -> `garrison shim ask` (`recogniser`) -> `garrison shim run` (`runner`, `narrator`)

A vendor whose hook can replace an output needs only the recogniser; see `guard.rules.distill`.
"""
