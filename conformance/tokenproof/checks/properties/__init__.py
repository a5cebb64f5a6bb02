"""Cases that Hypothesis generates."""
