"""What Garrison stores. Ids, paths, times, the names of programs, and those that the user gives to sessions."""
