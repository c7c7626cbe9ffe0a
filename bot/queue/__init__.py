"""Events are stored as jobs, and workers take each lane's jobs in order."""
