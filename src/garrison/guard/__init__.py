"""Guards inside the agents: the hook and its rules, and what installs and checks them.

    payload -> vendor's dialect -> Event -> rules (+ the machine store) -> Reply -> vendor's dialect

Guards fail open, and never widen a permission. What `hook` uses on every call imports only a little of the standard
library; a rule loads anything heavier once it has found something to act on.
"""
