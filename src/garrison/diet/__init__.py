"""What instruction files weigh: how they grew, what each vendor loads, and moving their sections into skills."""
