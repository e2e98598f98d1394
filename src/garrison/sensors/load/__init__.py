"""CPU, memory and GPUs, from /proc, /sys and NVML."""
