"""The two request formats."""
