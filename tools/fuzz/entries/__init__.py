"""What to fuzz: one file for each module, with a `table` of functions and their arguments."""
