"""The jobs of a sweep: run here or in a pool of processes, stored, and resumed."""
