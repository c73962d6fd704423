"""`scalecalc.plan` and `scalecalc.fit`, on which the command line is built."""
