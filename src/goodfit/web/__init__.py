"""The local page: its server and static files."""
