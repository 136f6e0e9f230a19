"""The ``covey`` command."""
