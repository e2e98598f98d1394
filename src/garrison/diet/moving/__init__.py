"""Moving sections of an instruction file into skills."""
