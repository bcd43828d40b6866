"""All that is uncertain about a file. Each guess is written down as an option, and the rest of the program obeys it."""
