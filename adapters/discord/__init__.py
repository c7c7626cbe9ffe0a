"""Discord: the gateway brings events in, and replies go out over REST from any process."""
