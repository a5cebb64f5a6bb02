"""check(), snapshot() and diff(): whole runs that give a result object and print nothing."""
