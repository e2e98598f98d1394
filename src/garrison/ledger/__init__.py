"""What Garrison stores. Ids, paths, times and the names that the user gives to sessions."""
