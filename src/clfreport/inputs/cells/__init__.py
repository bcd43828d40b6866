"""What one cell or one column name says. Every step of reading shares these."""
