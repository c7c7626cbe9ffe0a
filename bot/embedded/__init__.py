"""What stands in when nothing is configured: a private MongoDB and a local trial model."""
