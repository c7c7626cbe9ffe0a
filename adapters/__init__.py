"""Chat platforms: their events come in as `Incoming`, and a `Reply` goes out."""
