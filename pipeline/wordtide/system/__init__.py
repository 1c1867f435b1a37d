"""The machine: its files, memory, threads and compiled code."""
