"""Tool output, cut down to what is needed to act on it.

`distiller`, `running`, `child` and `relay` are on the path of every wrapped command, so they import only a little of
the standard library. The engine and the log store are loaded once an output turns out to be long.
"""
