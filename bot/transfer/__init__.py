"""The files of /export and /import."""
