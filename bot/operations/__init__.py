"""What an operator runs or watches: doctor, stats, backups, and the HTTP endpoints."""
