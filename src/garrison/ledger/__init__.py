"""What Garrison stores.

The machine store holds ids, paths, times, the names of programs, and those that the user gives to sessions. The work
store holds the text that users and agents hand in: briefs, reports, artifacts and the commands of receipts.
Only the work store can be shared, on PostgreSQL.
"""
