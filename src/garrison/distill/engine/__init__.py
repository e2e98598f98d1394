"""What to keep of a long output. Pure: bytes in, text out.

    sieve -> lines -> roles, templates -> failures -> faults -> choice -> page

The sieve bounds the work. Two independent kinds of evidence then judge each line: its role, told from its words and
marks, and how rare its template is, which needs no vocabulary and so carries over to any tool and language.
"""
