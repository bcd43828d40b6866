"""From labels and scores as they were written to class codes, and to scores that mean one thing."""
