"""Reading tables of runs or scores, and fitting laws to them."""
