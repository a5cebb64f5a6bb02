"""The `tokenproof` command: options in, output out. Each subcommand is imported only when it runs."""
