"""`garrison top`: the live view. `start`, `splash` and `pace` run first, and import nothing heavy."""
