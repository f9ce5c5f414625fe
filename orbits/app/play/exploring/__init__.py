"""The instruments for finding things, the log, and what is said of landmarks and challenges."""
