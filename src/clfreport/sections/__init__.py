"""One file a topic: what it needs, its frame, its figure and its words."""
