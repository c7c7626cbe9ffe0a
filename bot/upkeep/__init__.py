"""Work on memory besides answering: learning, following edits, forgetting, and chores."""
