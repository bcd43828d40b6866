"""What a section is made of, and its HTML."""
