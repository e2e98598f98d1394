"""Turn what is on the machine into observations. A sensor that fails says so, and the others go on."""
