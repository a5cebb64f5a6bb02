class SetupError(Exception):
    """The run cannot start. The message is one line that names the cause."""
