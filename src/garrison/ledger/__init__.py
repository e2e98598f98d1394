"""What Garrison stores. Ids, paths and times only."""
